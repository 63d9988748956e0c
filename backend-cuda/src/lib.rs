//! Einkorn's CUDA backend
