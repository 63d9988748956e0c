//! Einkorn's OpenCL backend
