//! Cases that run in a process of their own, which is this program started again.

use crate::case::{Case, Verdict};
use crate::cases;
use crate::target::{Source, Target};
use einkorn::Space;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

/// Drivers may print too.
const VERDICT_PREFIX: &str = "verdict: ";

/// Tells a child which device its parent has.
const DEVICE_VARIABLE: &str = "EINKORN_CONFORMANCE_DEVICE";

static ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> = LazyLock::new(|| std::env::vars_os().collect());

/// Keeps the environment for the children before a driver starts, as a driver's loader may edit its own variables.
pub fn remember_environment() {
    LazyLock::force(&ENVIRONMENT);
}

/// Ends this process when its parent closes its input, as happens at the parent's death, so that no hung case is left.
pub fn end_with_parent() {
    std::thread::spawn(|| {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        // `exit` would wait for the devices.
        std::process::abort();
    });
}

fn device_name(space: &Space) -> String {
    space.configuration().facts(false).find(|(key, _)| *key == "device").map_or("", |(_, name)| name).to_owned()
}

pub fn run(target: &Target, case: &Case, time_limit: Duration) -> Verdict {
    let Some(supervisor) = case.supervisor else { return run_once(target, case, None, time_limit) };
    let rerun = |variable: &str, path: &Path| match run_once(target, case, Some((variable, path)), time_limit) {
        Verdict::Passed | Verdict::PassedByFallback(_) => Ok(()),
        Verdict::Unsupported(reason) | Verdict::Skipped(reason) | Verdict::Failed(reason) => Err(reason.into()),
    };
    supervisor(&rerun).map_or_else(|error| Verdict::Failed(error.to_string()), |()| Verdict::Passed)
}

fn run_once(target: &Target, case: &Case, setting: Option<(&str, &Path)>, time_limit: Duration) -> Verdict {
    let verdict = supervise(target, case, setting, time_limit);
    verdict.unwrap_or_else(|error| Verdict::Failed(format!("cannot run a child process: {error}")))
}

fn supervise(
    target: &Target,
    case: &Case,
    setting: Option<(&str, &Path)>,
    time_limit: Duration,
) -> io::Result<Verdict> {
    let mut command = Command::new(std::env::current_exe()?);
    command.envs(ENVIRONMENT.iter().cloned()).envs(setting);
    command.envs(target.space.iter().map(|space| (DEVICE_VARIABLE, device_name(space))));
    // Processes that fill PoCL's own cache at the same time can fail to build.
    let driver_cache = setting.map(|_| tempfile::tempdir()).transpose()?;
    command.envs(driver_cache.iter().map(|folder| ("POCL_CACHE_DIR", folder.path())));
    match &target.source {
        Source::Name(name) => command.arg("--backend").arg(name),
        Source::File(path) => command.arg("--plugin").arg(path),
    };
    let (mut reader, writer) = io::pipe()?;
    command.args(["--child", &case.path()]).envs(case.atomic_rules.map(|rules| ("EINKORN_ATOMICS", rules)));
    let mut child = command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // The command holds the pipe's writing end, which would keep the read from ending.
    drop(command);
    // `wait` would close it, and so end the child.
    let _input = child.stdin.take();

    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut output = Vec::new();
        _ = reader.read_to_end(&mut output);
        _ = sender.send(String::from_utf8_lossy(&output).into_owned());
    });
    let Ok(output) = receiver.recv_timeout(time_limit) else {
        child.kill()?;
        child.wait()?;
        return Ok(Verdict::Failed(format!("the child process passed the --time-limit of {} s", time_limit.as_secs())));
    };
    let status = child.wait()?;
    let verdict = output.lines().find_map(|line| serde_json::from_str(line.strip_prefix(VERDICT_PREFIX)?).ok());
    if let (Some(Verdict::Passed | Verdict::PassedByFallback(_)), Some(Err(wrong))) =
        (&verdict, case.output.map(|check| check(&output)))
    {
        return Ok(Verdict::Failed(format!("the child process ended with {status}, and in its output {wrong}")));
    }
    Ok(verdict
        .filter(|_| status.success())
        .unwrap_or_else(|| Verdict::Failed(format!("the child process ended with {status}:\n{output}"))))
}

/// The child's side. It returns from `main`, so that the process is torn down as a user's would be.
pub fn serve(target: &Target, path: &str) {
    let verdict = match (&target.space, cases::all().iter().find(|case| case.path() == path)) {
        (Ok(space), _) if std::env::var(DEVICE_VARIABLE).is_ok_and(|parents| parents != device_name(space)) => {
            Verdict::Failed(format!("the child process opened another device, {}", device_name(space)))
        }
        (Ok(space), Some(case)) => case.judge(space),
        (Err(reason), _) => Verdict::Failed(reason.clone()),
        (_, None) => Verdict::Failed(format!("there is no case `{path}`")),
    };
    println!("\n{VERDICT_PREFIX}{}", serde_json::json!(verdict));
}
