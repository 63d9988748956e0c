//! The captures of a `move` kernel borrow from the kernel, so nothing may take them out.
use einkorn::Kernel;

fn steal<K: Kernel<usize>>(kernel: K) -> K::Captures
where
    K::Captures: Copy,
{
    *kernel.captures()
}

fn main() {}
