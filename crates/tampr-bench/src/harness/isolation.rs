//! One run, in another process.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use super::{Measurement, Outcome};

/// A crash is described by no more of its output than this many characters.
const MOST_DETAIL: usize = 300;

/// Runs a command whose last line of output is a measurement, and kills it once `patience` is over.
pub(super) fn isolated(mut command: Command, patience: Duration) -> io::Result<Measurement> {
    let (mut reader, writer) = io::pipe()?;
    let mut child = command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // The command holds the pipe open.
    drop(command);
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        _ = reader.read_to_end(&mut bytes);
        _ = sender.send(bytes);
    })?;
    let Ok(bytes) = receiver.recv_timeout(patience) else {
        child.kill()?;
        child.wait()?;
        return Ok(Measurement::failed(Outcome::Timeout, format!("killed after {:.1} s", patience.as_secs_f64())));
    };
    let (status, output) = (child.wait()?, String::from_utf8_lossy(&bytes));
    let answer = output.lines().last().filter(|_| status.success()).and_then(|line| serde_json::from_str(line).ok());
    Ok(answer.unwrap_or_else(|| {
        let words: String = output.trim().chars().take(MOST_DETAIL).collect();
        Measurement::failed(Outcome::Crashed, format!("{status}: {words}"))
    }))
}
