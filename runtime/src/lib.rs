//! Write a kernel once, as a closure over views, and run it on CPUs and GPUs
