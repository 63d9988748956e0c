//! Einkorn's wgpu backend
