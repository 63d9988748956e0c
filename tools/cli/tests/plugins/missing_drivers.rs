//! A backend with no driver says what to install. Each test hides the drivers that the machine does have.

use crate::installation::{Installation, assert_reason, backend, fixture, real_backends, real_plugin};
use std::fs;

const CUDA_DRIVER: [&str; 2] = ["libcuda.so", "libcuda.so.1"];
const NVRTC: [&str; 4] = ["libnvrtc.so", "libnvrtc.so.11", "libnvrtc.so.12", "libnvrtc.so.13"];

/// The system's loader stops at the first file of a name, so an empty one hides any real library.
fn without_libraries(names: &[&str]) -> Installation {
    let mut installation = Installation::new();
    let folder = installation.folder("libraries");
    names.iter().for_each(|name| fs::write(folder.join(name), "").unwrap());
    let inherited = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let folders = [folder].into_iter().chain(std::env::split_paths(&inherited));
    installation.set("LD_LIBRARY_PATH", std::env::join_paths(folders).unwrap());
    installation
}

fn assert_unavailable(installation: &Installation, name: &str, missing: &str) {
    installation.add("bin", name, &real_plugin(name));
    let report = installation.json();
    let entry = backend(&report, name);
    assert_eq!(entry["available"], false);
    assert_reason(&entry["reason"], &[missing, "install"]);
    assert!(!entry["reason"].as_str().unwrap().contains("panicked"), "{entry:#}");
    assert!(installation.text(&[]).contains(&format!("{name} is unavailable")));
    assert_eq!(report["auto"]["backend"], "threads");
}

#[test]
fn no_working_gpu_driver_of_any_kind() {
    let mut installation = without_libraries(&CUDA_DRIVER);
    let nothing = installation.folder("nothing");
    installation.set("OCL_ICD_VENDORS", &nothing);
    installation.set("OCL_ICD_FILENAMES", "");
    installation.set("VK_DRIVER_FILES", nothing.join("icd.json"));
    installation.set("VK_ICD_FILENAMES", nothing.join("icd.json"));
    let built = real_backends();
    for (name, missing) in [("cuda", "driver"), ("wgpu", "Vulkan"), ("opencl", "OpenCL")] {
        if built.contains(&name) {
            assert_unavailable(&installation, name, missing);
        }
    }
    if built.contains(&"opencl") {
        fs::write(nothing.join("ailing.icd"), fixture("ailing").as_os_str().as_encoded_bytes()).unwrap();
        assert_reason(&backend(&installation.json(), "opencl")["reason"], &["`Ailing`", "CL_OUT_OF_RESOURCES"]);
    }
}

#[test]
fn a_cuda_driver_but_no_nvrtc() {
    let installation = without_libraries(&NVRTC);
    for name in CUDA_DRIVER {
        std::os::unix::fs::symlink(fixture("foreign"), installation.folder("libraries").join(name)).unwrap();
    }
    assert_unavailable(&installation, "cuda", "NVRTC");
}
