//! Any plugin of ABI version 1 works in any program of version 1.
//!
//! `abi_stable` compares the name, order, type and package of every field and variant, but only as far as the loading
//! side knows them. So today's ABI meets the frozen one from both sides.

use crate::installation::{fixture, real_plugin};
use abi_stable::abi_stability::abi_checking::check_layout_compatibility;
use abi_stable::library::lib_header_from_path;
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use einkorn_fixture_frozen::abi as frozen;

fn open(name: &str) -> Space {
    // SAFETY: the file is a plugin that this workspace built.
    unsafe { Space::open_plugin(fixture(name), 0) }.unwrap()
}

fn works(space: &Space) -> Result<()> {
    let table = View::from_slice(space, "table", Layout::right([2, 3]), &[1_u32, 2, 3, 4, 5, 6])?;
    let mut turned = View::<u32, 2>::zeros(space, "turned", Layout::left([2, 3]))?;
    deep_copy(&mut turned, &table)?;
    space.parallel_for("scale", [0..2, 0..3], kernel!(|[i, j]| turned[[i, j]] *= 10))?;
    assert_eq!(turned.as_slice()?, [10, 40, 20, 50, 30, 60]);
    turned.fill(7)?;
    assert_eq!(space.parallel_reduce("sum", 0..3, Sum, kernel!(|j| turned[[1, j]] + table[[1, j]]))?, 36);
    let fault = space.parallel_reduce("beyond", 0..4, Sum, kernel!(|j| table[[0, j]])).unwrap_err();
    assert_eq!(fault.kind(), ErrorKind::Fault);
    space.fence()
}

#[test]
fn the_first_releases_plugin_works_today() -> Result<()> {
    let space = open("frozen");
    assert_eq!((space.backend(), space.limits().scratch_bytes), ("frozen", 1024));
    assert!(space.configuration().to_string().contains("an old processor"));
    let refusal = View::<u8, 1>::zeros(&space, "large", [5000]).unwrap_err();
    assert!(
        refusal.kind() == ErrorKind::OutOfMemory && refusal.to_string().contains("old plugin refuses"),
        "{refusal}"
    );
    works(&space)
}

#[test]
fn todays_plugins_open_in_the_first_release() {
    for (path, name) in [(real_plugin("serial"), "serial"), (fixture("later"), "backwards")] {
        let loaded = lib_header_from_path(&path).and_then(|header| header.init_root_module());
        // The error says which declaration differs.
        let table: frozen::BackendTableRef = loaded.unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(table.name(), name);
        let space = table.open()(0).ok().unwrap();
        assert!(space.capabilities().ok().unwrap().host_memory);
        assert!(!space.extension("einkorn.queues.1".into()).ok().unwrap().is_null());
        // A program that is newer than the plugin asks for names such as this.
        assert!(space.extension("einkorn.not-yet-invented.1".into()).ok().unwrap().is_null());
    }
}

/// Loading does not check these, since they are found through untyped pointers.
#[test]
fn extension_tables_and_constants_are_as_they_were_frozen() {
    let (now, then) = (einkorn_abi::EXTENSIONS, frozen::EXTENSIONS);
    let [names_now, names_then] = [now, then].map(|tables| Vec::from_iter(tables.iter().map(|(name, _)| name)));
    assert_eq!(names_now, names_then, "no table can go, and a new one must be frozen too");
    for (&(name, now), &(_, then)) in now.iter().zip(then) {
        let same = check_layout_compatibility(now, then).and_then(|()| check_layout_compatibility(then, now));
        same.unwrap_or_else(|error| panic!("{name} has changed: {error}"));
    }
    assert_eq!(einkorn_abi::FAULT_TICKETS, frozen::FAULT_TICKETS);
}

#[test]
fn a_later_minor_versions_plugin_works_today() -> Result<()> {
    assert_eq!(lib_header_from_path(&fixture("later")).unwrap().version_strings().version, "1.999.0");
    works(&open("later"))
}

#[test]
fn older_plugins_open_in_a_later_minor_version() {
    for (path, name) in [(fixture("frozen"), "frozen"), (real_plugin("serial"), "serial")] {
        // SAFETY: the file is a plugin that this workspace built.
        let backend = unsafe { einkorn_fixture_later_abi::Backend::load(&path) }.unwrap();
        assert_eq!(backend.name(), name);
        assert!(backend.open(0).unwrap().capabilities().host_memory);
    }
}

/// The first has never heard of extensions, and the second leaves their methods at the defaults.
#[test]
fn a_plugin_without_extensions_has_one_queue_and_no_native_handles() -> Result<()> {
    for space in [open("frozen"), open("later")] {
        works(&space.instance(1)?)?;
        let refusal = space.native_queue().unwrap_err();
        assert!(refusal.kind() == ErrorKind::Unsupported && refusal.to_string().contains(space.backend()), "{refusal}");
    }
    Ok(())
}
