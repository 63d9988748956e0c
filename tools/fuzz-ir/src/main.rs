//! Checks the proofs and passes of `einkorn-ir` against its interpreter, on generated kernels.

mod plant;

use einkorn_fuzz_ir::{Case, Failure, Tally, check, generate, shrink};
use std::collections::BTreeMap;
use std::error::Error;
use std::ops::Range;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

const USAGE: &str = "\
Checks Einkorn's proofs against its interpreter, on generated kernels.

Usage: einkorn-fuzz-ir [OPTIONS]

Options:
      --kernels <COUNT>  How many kernels to check [default: 100000]
      --seed <SEED>      Which kernels [default: 1]
      --jobs <COUNT>     How many run at once [default: one for each core]
      --kernel <NUMBER>  Check only this kernel, and print it
      --replay <FILE>    Check the kernel and launch in a file, as a failure prints them
      --plant-faults     Check that each fault of a list is caught, in a copy of the prover
  -h, --help             Print this";

const MAX_JOBS: u64 = 1024;
const PROGRESS_INTERVAL: u64 = 100_000;

type Passed = Result<bool, Box<dyn Error>>;

fn report(name: &str, failure: Box<Failure>) -> bool {
    let Failure { what, details, case } = *shrink(failure);
    let text = case.to_string();
    let lines: Vec<_> = text.lines().filter(|line| !line.starts_with("unused")).collect();
    println!("FAILED {name}: {what}\n{details}\n\n{}", lines.join("\n"));
    false
}

/// Reports the failure with the least number, however many jobs there are.
fn check_generated(seed: u64, numbers: Range<u64>, jobs: u64) -> bool {
    let (start, count) = (Instant::now(), numbers.end - numbers.start);
    let (next, failures, total) = (AtomicU64::new(0), Mutex::new(BTreeMap::new()), Mutex::new(Tally::default()));
    let work = || {
        let mut tally = Tally::default();
        while let Some(done) = Some(next.fetch_add(1, Relaxed)).filter(|&done| done < count) {
            if let Err(failure) = check(&generate(seed, numbers.start + done), &mut tally) {
                next.store(count, Relaxed);
                failures.lock().expect("no job panics").insert(numbers.start + done, failure);
            } else if done > 0 && done % PROGRESS_INTERVAL == 0 {
                eprintln!("{done} of {count} done");
            }
        }
        total.lock().expect("no job panics").merge(&tally);
    };
    thread::scope(|scope| (0..jobs.min(count)).for_each(|_| _ = scope.spawn(work)));
    if let Some((number, failure)) = failures.into_inner().expect("no job panics").pop_first() {
        return report(&format!("kernel {number} of seed {seed}"), failure);
    }
    println!("{}", total.into_inner().expect("no job panics"));
    println!("{count} kernels of seed {seed} passed in {:.1} s", start.elapsed().as_secs_f64());
    true
}

fn replay(path: &str) -> Passed {
    let text = std::fs::read_to_string(path).map_err(|error| format!("cannot read {path}: {error}"))?;
    let case: Case = text.parse().map_err(|error| format!("{path}: {error}"))?;
    let mut tally = Tally::default();
    Ok(check(&case, &mut tally)
        .map(|()| println!("{tally}\n{path} passed"))
        .map_or_else(|failure| report(path, failure), |()| true))
}

fn run() -> Passed {
    let (mut kernels, mut seed, mut only, mut file, mut plants) = (100_000, 1, None, None, false);
    let mut jobs = thread::available_parallelism().map_or(1, |cores| cores.get() as u64);
    let mut args = std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned());
    while let Some(arg) = args.next() {
        let (option, attached) = arg.split_once('=').map_or((&*arg, None), |(option, value)| (option, Some(value)));
        let mut value = || attached.map(str::to_owned).or_else(|| args.next()).ok_or(format!("{option} needs a value"));
        let mut number = || {
            value().and_then(|text| text.parse::<u64>().map_err(|_| format!("{option} takes a number, not `{text}`")))
        };
        match option {
            "--kernels" => {
                kernels = Some(number()?).filter(|&count| count > 0).ok_or("--kernels 0 would check nothing")?
            }
            "--jobs" => {
                jobs = Some(number()?)
                    .filter(|count| (1..=MAX_JOBS).contains(count))
                    .ok_or(format!("--jobs takes 1 to {MAX_JOBS}"))?
            }
            "--seed" => seed = number()?,
            "--kernel" => only = Some(number()?.min(u64::MAX - 1)),
            "--replay" => file = Some(value()?),
            "--plant-faults" => plants = true,
            "-h" | "--help" => {
                println!("{USAGE}");
                return Ok(true);
            }
            _ => return Err(format!("there is no option `{arg}`; try --help").into()),
        }
    }
    match (only, file, plants) {
        (None, None, false) => Ok(check_generated(seed, 0..kernels, jobs)),
        (Some(number), None, false) => {
            println!("{}", generate(seed, number));
            Ok(check_generated(seed, number..number + 1, 1))
        }
        (None, Some(path), false) => replay(&path),
        (None, None, true) => plant::all_are_caught(seed, kernels, jobs),
        _ => Err("give only one of --kernel, --replay and --plant-faults".into()),
    }
}

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
