use super::*;
use einkorn_abi::Failure;
use std::cell::Cell;
use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::time::Duration;
use tempfile::TempDir;

/// With its checksum, an entry takes 1000 bytes.
const BINARY_BYTES: usize = 1000 - blake3::OUT_LEN;

fn empty_cache(limit_bytes: u64) -> (TempDir, Cache) {
    let parent = TempDir::new().unwrap();
    let cache = Cache::new(parent.path().join("missing/cache"), limit_bytes);
    (parent, cache)
}

fn key(kernel: u8) -> Key {
    Key::new(&[], "", &kernel.to_string())
}

/// Asks for a kernel, checks that it is the right one, and says whether it came from the disk.
fn hits(cache: &Cache, kernel: u8) -> bool {
    let (binary, is_hit) = (vec![kernel; BINARY_BYTES], Cell::new(true));
    let compile = || {
        is_hit.set(false);
        Ok(binary.clone())
    };
    assert_eq!(cache.get(&key(kernel), |kept| Ok(kept.to_vec()), compile, |made| Ok(made.clone())).unwrap(), binary);
    is_hit.get()
}

fn files(cache: &Cache) -> usize {
    fs::read_dir(&cache.folder).unwrap().count()
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_kernel_is_compiled_once_and_kept_private() {
    let (_parent, cache) = empty_cache(LIMIT_BYTES);
    assert_eq!([1, 2, 1, 2].map(|kernel| hits(&cache, kernel)), [false, false, true, true]);
    let modes = [&cache.folder, &cache.path(&key(1))].map(|path| path.metadata().unwrap().mode() & 0o777);
    assert_eq!(modes, [0o700, 0o600]);
}

#[test]
fn every_part_of_the_key_counts() {
    let hash = |[device, driver, compiler, options, source]: [&str; 5]| {
        let facts = [Fact::brief("device", device), Fact::brief("driver", driver), Fact::brief("compiler", compiler)];
        Key::new(&facts, options, source).0
    };
    let parts = ["a", "b", "c", "d", "e"];
    for at in 0..parts.len() {
        let mut changed = parts;
        changed[at] = "x";
        assert_ne!(hash(changed), hash(parts), "part {at}");
    }
    assert_ne!(hash(["a", "b", "c", "de", ""]), hash(parts));
}

#[test]
fn a_damaged_entry_is_replaced() {
    let (_parent, cache) = empty_cache(LIMIT_BYTES);
    assert!(!hits(&cache, 1) && !hits(&cache, 2));
    let [whole, another] = [1, 2].map(|kernel| fs::read(cache.path(&key(kernel))).unwrap());
    let truncated = [0, 5, blake3::OUT_LEN, whole.len() - 1].map(|len| whole[..len].to_vec());
    let corrupted = [0, whole.len() - 1].map(|at| {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        bytes
    });
    for damaged in truncated.into_iter().chain(corrupted).chain([another]) {
        fs::write(cache.path(&key(1)), damaged).unwrap();
        assert!(!hits(&cache, 1) && hits(&cache, 1));
    }
}

#[test]
fn a_binary_that_the_driver_refuses_is_replaced() {
    let (_parent, cache) = empty_cache(LIMIT_BYTES);
    cache.get(&key(1), |_| Ok(()), || Ok(()), |()| Ok(b"stale".to_vec())).unwrap();
    cache.get(&key(1), |_| Err(Failure::device("refused")), || Ok(()), |()| Ok(vec![1; BINARY_BYTES])).unwrap();
    assert!(hits(&cache, 1));
}

#[test]
fn failures_leave_no_file() {
    let (_parent, cache) = empty_cache(LIMIT_BYTES);
    assert!(cache.get(&key(1), |_| Ok(()), || Err(Failure::device("bad source")), |()| Ok(vec![1])).is_err());
    assert!(cache.get(&key(1), |_| Ok(()), || Ok(()), |()| Err(Failure::device("no binary"))).is_ok());
    assert_eq!(files(&cache), 0);
}

#[test]
fn a_read_only_folder_still_serves() {
    let (_parent, cache) = empty_cache(LIMIT_BYTES);
    assert!(!hits(&cache, 1));
    // Modes do not stop root, but a folder in the entry's place does.
    fs::create_dir(cache.path(&key(2))).unwrap();
    set_mode(&cache.folder, 0o500);
    let found = [1, 2, 2].map(|kernel| hits(&cache, kernel));
    set_mode(&cache.folder, 0o700);
    assert_eq!((found, files(&cache)), ([true, false, false], 2));
}

#[test]
fn a_folder_that_cannot_be_made_costs_only_compiles() {
    let (parent, cache) = empty_cache(LIMIT_BYTES);
    fs::write(parent.path().join("missing"), "a file").unwrap();
    assert!(!hits(&cache, 1) && !hits(&cache, 1));
}

#[test]
fn what_others_can_write_is_not_trusted() {
    let (_parent, cache) = empty_cache(LIMIT_BYTES);
    assert!(!hits(&cache, 1));
    set_mode(&cache.path(&key(1)), 0o666);
    assert!(!hits(&cache, 1) && hits(&cache, 1));
    for mode in [0o770, 0o1707] {
        set_mode(&cache.folder, mode);
        assert!(!hits(&cache, 1) && !hits(&cache, 2));
        assert_eq!(files(&cache), 1);
    }
}

#[test]
fn concurrent_writers_show_only_whole_entries() {
    let (_parent, shared) = empty_cache(LIMIT_BYTES);
    shared.prepare_folder().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                let cache = Cache::new(shared.folder.clone(), LIMIT_BYTES);
                for _ in 0..50 {
                    cache.write(&key(1), || Ok(vec![1; BINARY_BYTES])).unwrap();
                    assert!(hits(&cache, 1));
                }
            });
        }
    });
    assert_eq!(files(&shared), 1);
}

#[test]
fn the_entries_unused_for_longest_are_evicted() {
    let (_parent, cache) = empty_cache(16_000);
    cache.prepare_folder().unwrap();
    let bystander = cache.folder.join("notes.kernel");
    File::create(&bystander).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    for kernel in 0..40 {
        assert!(!hits(&cache, kernel));
        // A file system's clock is too coarse to order the writes.
        let written = SystemTime::UNIX_EPOCH + Duration::from_secs(10 + 10 * u64::from(kernel));
        File::open(cache.path(&key(kernel))).unwrap().set_modified(written).unwrap();
        assert!(hits(&cache, 0));
        assert!(files(&cache) <= 16 + 1);
    }
    let is_kept = |kernel| cache.path(&key(kernel)).exists();
    assert!(!(1..25).any(is_kept) && (27..40).all(is_kept) && bystander.exists());
}

/// A limit on the size of files stands in for a full disk. It holds for a whole process, so the test starts another.
#[test]
fn a_full_folder_still_serves_and_keeps_no_scraps() {
    const FOLDER: &str = "CACHE_TEST_FULL_FOLDER";
    if let Some(folder) = std::env::var_os(FOLDER) {
        let full = Cache::new(folder.into(), LIMIT_BYTES);
        return assert_eq!(([1, 2, 2].map(|kernel| hits(&full, kernel)), files(&full)), ([true, false, false], 1));
    }
    let (_parent, cache) = empty_cache(LIMIT_BYTES);
    assert!(!hits(&cache, 1));
    let mut child = std::process::Command::new("sh");
    child.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" a_full_folder"]).arg(std::env::current_exe().unwrap());
    let output = String::from_utf8(child.env(FOLDER, &cache.folder).output().unwrap().stdout).unwrap();
    assert!(output.contains("ok. 1 passed"), "{output}");
    assert!(!hits(&cache, 2) && hits(&cache, 2));
}
