//! What is the same about prints on every backend. The conformance suite checks their text.

use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use std::process::{Command, Output, Stdio};

#[kernel_fn]
fn traced(value: usize) -> usize {
    println!("traced {value}");
    value
}

#[test]
fn code_that_may_run_twice_cannot_print_through_a_helper() -> Result<()> {
    let space = Space::open("serial")?;
    let nested = kernel!(|team: Team| team.scan(0..2, Sum, |k| traced(k), |_, _| {}));
    let launches = [
        (space.parallel_scan("scan", 0..2, Sum, kernel!(|i| traced(i), |_, _| {})), "first closure cannot print"),
        (space.parallel_reduce("nested", Teams::new(1), Sum, nested), "first closure cannot print"),
        (
            space.parallel_reduce("join", 0..2, reducer!(0, |a, b| traced(a + b)), kernel!(|i| i)),
            "reducer cannot print",
        ),
        (
            space.parallel_reduce("guard", 0..2, Sum, kernel!(|i| matches!(i, 1 if traced(i) > 0) as usize)),
            "guard prints",
        ),
        (space.parallel_for("long", 0..2, kernel!(|i| println!("{:?}", [i; 257]))).map(|()| 0), "257 numbers"),
    ];
    for (launch, reason) in launches {
        let error = launch.unwrap_err();
        assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains(reason), "{error}");
    }
    Ok(())
}

#[test]
fn prints_go_to_their_streams_even_if_one_is_closed() -> Result<(), Box<dyn std::error::Error>> {
    const NAME: &str = "prints_go_to_their_streams_even_if_one_is_closed";
    if std::env::var_os(NAME).is_some() {
        // The test harness has written its header, and the parent has now closed the pipe if it means to.
        std::io::read_to_string(std::io::stdin())?;
        let both = kernel!(|i| {
            print!("<out {}", traced(i));
            println!(">");
            eprint!("<error {i}");
            eprintln!(">");
        });
        Space::open("threads")?.parallel_for("both", 7..8, both)?;
        std::process::exit(0);
    }
    let run = |closed: bool| -> std::io::Result<Output> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args([NAME, "--exact", "--test-threads=1"]).env(NAME, "child");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        if let Some(mut stdout) = child.stdout.take_if(|_| closed) {
            let header = format!("\nrunning 1 test\ntest {NAME} ... ");
            std::io::Read::read_exact(&mut stdout, &mut header.into_bytes())?;
        }
        child.wait_with_output()
    };
    for closed in [false, true] {
        let Output { status, stdout, stderr } = run(closed)?;
        let (stdout, stderr) = (String::from_utf8(stdout)?, String::from_utf8(stderr)?);
        assert!(status.success(), "{stderr}");
        assert!(closed || stdout.ends_with("traced 7\n<out 7>\n"), "{stdout}");
        assert_eq!(stderr, "<error 7>\n");
    }
    Ok(())
}
