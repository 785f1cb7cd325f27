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
    let mut child = command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // Nothing is written to this pipe. It closes when this process ends, even by a kill, and `when_abandoned` sees that.
    let _lifeline = child.stdin.take();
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

/// In the process of one run, calls `stop` on another thread if the sweep that started it goes away.
pub fn when_abandoned(stop: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let watch = || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        stop();
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}
