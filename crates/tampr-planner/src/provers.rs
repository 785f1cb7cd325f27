//! Threads that find and prove the motions of moves while the search goes on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak, mpsc};

use tampr_actions::Timing;
use tampr_motion::Library;
use tampr_scene::Scene;

use crate::moves::{Move, Prover};

/// A plan of this few moves is proved sooner than another thread would pay for itself.
const MOVES_BEFORE_THREADING: usize = 2;

/// Runs `search` with up to `helpers` more threads. It hands them each move that it makes, through its argument.
pub(crate) fn with_provers<T>(
    helpers: usize,
    (scene, library, timing): (&Scene, Option<&Library>, Timing),
    is_halted: &(dyn Fn() -> bool + Sync),
    search: impl FnOnce(&dyn Fn(&Arc<Move>)) -> T,
) -> T {
    if helpers == 0 {
        return search(&|_| {});
    }
    let (sender, receiver) = mpsc::channel::<Weak<Move>>();
    let (receiver, is_over) = (Mutex::new(receiver), AtomicBool::new(false));
    let is_halted = || is_over.load(Ordering::Relaxed) || is_halted();
    let help = || {
        // A move that the search has taken back is gone by the time that its turn comes.
        while let Some(next) = receiver.lock().ok().and_then(|receiver| receiver.recv().ok()) {
            next.upgrade()
                .iter()
                .for_each(|taken| Prover { scene, library, timing, is_halted: &is_halted }.claim(taken));
        }
    };
    std::thread::scope(|scope| {
        let (sender, sent) = (sender, std::cell::Cell::new(0usize));
        let found = search(&|taken| {
            // Each move from then on brings one more thread. If one cannot start, the search proves the move itself.
            if sent.replace(sent.get() + 1).checked_sub(MOVES_BEFORE_THREADING).is_some_and(|begun| begun < helpers) {
                _ = std::thread::Builder::new().spawn_scoped(scope, help);
            }
            _ = sender.send(Arc::downgrade(taken));
        });
        is_over.store(true, Ordering::Relaxed);
        found
    })
}
