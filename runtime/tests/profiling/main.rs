//! The summary and the interface to Kokkos Tools, on every backend that is found.

#![cfg(unix)]

mod harness;
mod programs;

use harness::{SPACES, TOOL, build, profile, run};

const START: [&str; 4] = ["init 0 20240906", "settings 1 1", "actions 1", "arguments 1 -"];

/// The children of every test come in here.
#[test]
fn every_program_runs_unprofiled() -> einkorn::Result<()> {
    if let Ok(program) = std::env::var(harness::PROGRAM) {
        return programs::run(&program);
    }
    for program in ["tour", "faults", "threads", "overlap", "labels", "flood"] {
        let run = run(program, "threads", &[("EINKORN_PROFILE", "0".as_ref()), ("KOKKOS_TOOLS_LIBS", "".as_ref())]);
        assert_eq!(run.ended_with(0).stderr, "");
    }
    Ok(())
}

#[test]
fn the_tool_and_the_summary_see_every_event() {
    for space in &*SPACES {
        let (backend, number) = (space.backend(), space.device_number());
        let (handle, id, memory) = match space.limits().host_memory {
            true => ("Host".to_owned(), 0x0600_0001, "host".to_owned()),
            false => (format!("Cuda-{backend}-{number}"), 0x0200_0001 | number << 17, format!("{backend}:{number}")),
        };
        let step = format!("push step; parallel_for double on {id:08x}; end parallel_for; pop");
        let [three, two] = [12, 8].map(|bytes| {
            let y = format!("y in {handle}");
            format!("allocate {y}, {bytes}; copy {y} <- x in {handle}, {bytes}; end copy; deallocate {y}, {bytes}")
        });
        let expected = format!(
            "push whole; allocate x in {handle}, 40; copy x in {handle} <- Scalar in Host, 40; end copy; {step}; {step}; \
             parallel_reduce total on {id:08x}; end parallel_reduce; parallel_scan offsets on {id:08x}; end parallel_scan; \
             {three}; {two}; copy (slice) in Host <- x in {handle}, 40; end copy; fence Space::fence on {id:08x}; end fence; \
             deallocate x in {handle}, 40; pop; finalize"
        );
        let run = profile("tour", backend).ended_with(0);
        assert_eq!(run.events, Vec::from_iter(START.into_iter().chain(expected.split("; "))));

        assert_eq!(run.calls(&format!("for {backend}:{number} double")), 2.0);
        assert_eq!(run.calls(&format!("reduce {backend}:{number} total")), 1.0);
        assert_eq!(run.calls(&format!("scan {backend}:{number} offsets")), 1.0);
        assert_eq!(run.calls(&format!("copy {memory} y <- x in {memory}")), 2.0);
        assert_eq!(run.calls(&format!("fill {memory} x")), 1.0);
        assert!(
            run.row("region whole")[0] >= run.row("region step")[0]
                && run.row("region step")[0] >= run.row("double")[0]
        );
        assert_eq!(run.row(&format!("{memory} y")), [12.0, 2.0]);
        assert_eq!(run.row(&format!("{memory} (all at once)")), [52.0, 3.0]);
    }
}

#[test]
fn workers_get_their_scratch_without_the_profiler() {
    let run = profile("large_scratch", "threads").ended_with(0);
    assert_eq!(run.calls("reduce threads:0 count"), 1.0);
    assert!(!run.events.iter().any(|event| event.contains("allocate")));
}

#[test]
fn a_profilers_fences_leave_faults_to_the_program() {
    let by_pointer = build("by-pointer", concat!("#define ACTIONS_BY_POINTER\n", include_str!("tool.c")));
    for space in &*SPACES {
        profile("faults", space.backend()).ended_with(0);
        for tool in [&*TOOL, &by_pointer] {
            let settings = [("KOKKOS_TOOLS_LIBS", tool.as_ref()), ("TOOL_FENCES_ITSELF", "1".as_ref())];
            assert_eq!(run("faults", space.backend(), &settings).ended_with(0).stderr, "");
        }
        if !space.limits().host_memory {
            let run = profile("unseen_fault", space.backend()).ended_with(1);
            assert!(run.stderr.contains("unreported at exit: kernel `overrun`"), "{run:?}");
            assert_eq!((run.calls("overrun"), run.events.last().unwrap().as_str()), (1.0, "finalize"));
        }
    }
}

#[test]
fn devices_are_awaited_when_the_tool_asks() {
    for space in &*SPACES {
        let events = |fences_itself: bool| {
            let settings = [("KOKKOS_TOOLS_LIBS", TOOL.as_ref()), ("TOOL_FENCES_ITSELF", "1".as_ref())];
            let run = run("waits", space.backend(), &settings[..if fences_itself { 2 } else { 1 }]).ended_with(0);
            Vec::from_iter(run.events[START.len()..].iter().filter_map(|event| event.split(' ').next())).join(" ")
        };
        let wait = if space.limits().host_memory { "" } else { "(wait) " };
        assert_eq!(
            events(false),
            format!("allocate {wait}push {wait}parallel_for {wait}end {wait}pop deallocate finalize")
        );
        assert_eq!(events(true), format!("allocate push parallel_for {wait}end pop deallocate finalize"));
    }
}

/// The tool aborts if two events overlap.
#[test]
fn threads_take_turns() {
    for space in &*SPACES {
        let run = profile("threads", space.backend()).ended_with(0);
        assert_eq!((run.calls("double"), run.calls("region step")), (100.0, 100.0));
        assert_eq!(run.events.iter().filter(|event| event.starts_with("parallel_for double")).count(), 100);
    }
}

#[test]
fn overlapping_regions_reach_the_tool_nested() {
    let run = profile("overlap", "serial").ended_with(0);
    let expected = "push first; push second; push third; pop; pop; pop; push second; push third; pop; pop; finalize";
    assert_eq!(run.events[START.len()..].join("; "), expected);
    assert_eq!(run.calls("region second"), 1.0);
}

#[test]
fn exit_ends_open_regions_and_keeps_its_status() {
    for space in &*SPACES {
        let run = profile("exit", space.backend()).ended_with(3);
        assert_eq!(run.events[START.len() + 2..], ["pop", "finalize"]);
        assert_eq!((run.calls("region open"), run.row("held")), (1.0, vec![5.0, 1.0]));
    }
}

#[test]
fn finish_ends_profiling_once() {
    let run = profile("finish", "serial").ended_with(0);
    assert_eq!(run.events[START.len()..], ["push open", "pop", "finalize", "(the program goes on)"]);
    assert_eq!(run.stderr.matches("Einkorn profile").count(), 1);
}

#[test]
fn labels_stay_text() {
    let run = profile("labels", "serial").ended_with(0);
    for label in ["(unnamed)", "a<U+0000>b<U+000A><U+001B>[2J<U+0022>%s", &("é".repeat(100) + "...")] {
        for event in [
            format!("push {label}"),
            format!("allocate {label} in Host, 4"),
            format!("parallel_for {label} on 06000001"),
        ] {
            assert!(run.events.contains(&event), "no `{event}` in {run:?}");
        }
        assert_eq!(
            (run.calls(&format!("for serial:0 {label}")), run.row(&format!("host {label}"))),
            (1.0, vec![4.0, 1.0])
        );
    }
}

#[test]
fn endless_labels_and_regions_take_bounded_memory() {
    let run = profile("flood", "serial").ended_with(0);
    assert_eq!((run.calls("serial:0 (other labels)"), run.row("host (other labels)")), (2000.0, vec![4.0, 2000.0]));
    assert!(run.stderr.contains("2500 regions were not recorded"));
    assert_eq!(run.events.iter().filter(|event| *event == "push leaked").count(), 500);
}

#[test]
fn the_first_library_gets_the_arguments() {
    let list = format!("{};left-to-the-first.so", TOOL.display());
    let settings = [("KOKKOS_TOOLS_LIBS", list.as_ref()), ("KOKKOS_TOOLS_ARGS", " -t  10 ".as_ref())];
    assert_eq!(run("overlap", "serial", &settings).ended_with(0).events[3], "arguments 3 10");
}

#[test]
fn bad_settings_name_their_variable() {
    let no_tool = build("no-tool", "int answer = 42;");
    let incomplete = build("incomplete", "void absent(void); void kokkosp_finalize_library(void) { absent(); }");
    let cases = [
        ("EINKORN_PROFILE", "loud".as_ref(), "`loud` is not `1` or `0`"),
        ("KOKKOS_TOOLS_LIBS", "/no/such/tool.so".as_ref(), "cannot load \"/no/such/tool.so\""),
        ("KOKKOS_TOOLS_LIBS", ";".as_ref(), "separated by `;`"),
        ("KOKKOS_TOOLS_LIBS", no_tool.as_os_str(), "exports no `kokkosp_` function"),
        ("KOKKOS_TOOLS_LIBS", incomplete.as_os_str(), "absent"),
    ];
    for (variable, value, words) in cases {
        let run = run("tour", "serial", &[(variable, value)]).ended_with(101);
        assert!(run.stderr.contains(variable) && run.stderr.contains(words), "{run:?}");
    }
}
