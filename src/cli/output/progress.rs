//! Times the stages of a bind, and shows a bar on a terminal once the work proves long.

use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::{Progress, Stage};

const PATIENCE: Duration = Duration::from_millis(400);
const STAGES: [&str; 10] = ["read", "load", "fit", "weld", "surface", "bones", "solve", "finish", "patch", "write"];

/// A bar that stays hidden for quick work, and is gone when dropped.
pub struct Bar {
    pub bar: ProgressBar,
    ticker: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Bar {
    pub fn new(length: usize, wanted: bool) -> Self {
        let bar = ProgressBar::with_draw_target(Some(length as u64), ProgressDrawTarget::hidden());
        let ticker = (wanted && std::io::stderr().is_terminal()).then(|| {
            let (stop, stopped) = channel();
            let bar = bar.clone();
            bar.set_style(
                ProgressStyle::with_template("[{bar:30}] {pos}/{len} {elapsed} {wide_msg}")
                    .expect("the template is valid")
                    .progress_chars("=> "),
            );
            let thread = std::thread::spawn(move || {
                while stopped.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                    if bar.is_hidden() {
                        bar.set_draw_target(ProgressDrawTarget::stderr());
                    }
                    bar.tick();
                }
            });
            (stop, thread)
        });
        Self { bar, ticker }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.ticker.take() {
            drop(stop);
            let _ = thread.join();
        }
        self.bar.finish_and_clear();
    }
}

#[derive(Clone)]
pub struct Stopwatch {
    starts: Arc<Mutex<Vec<(&'static str, Instant)>>>,
    bar: ProgressBar,
}

impl Stopwatch {
    pub fn start(show_bar: bool) -> (Self, Bar) {
        let bar = Bar::new(STAGES.len(), show_bar);
        let watch = Self { starts: Arc::default(), bar: bar.bar.clone() };
        watch.begin("read");
        (watch, bar)
    }

    pub fn begin(&self, stage: &'static str) {
        self.starts.lock().into_iter().for_each(|mut starts| starts.push((stage, Instant::now())));
        self.bar.set_position(STAGES.iter().position(|&known| known == stage).unwrap_or(0) as u64);
        self.bar.set_message(stage);
    }

    pub fn observer(&self) -> Progress {
        let watch = self.clone();
        Progress::new(move |stage| {
            watch.begin(match stage {
                Stage::Load => "load",
                Stage::Fit => "fit",
                Stage::Weld => "weld",
                Stage::Surface => "surface",
                Stage::Bones => "bones",
                Stage::Finish => "finish",
                Stage::Patch => "patch",
                _ => "solve",
            })
        })
    }

    /// The seconds spent in each stage until now.
    pub fn seconds(&self) -> Vec<(&'static str, f64)> {
        let mut starts = self.starts.lock().map(|starts| starts.clone()).unwrap_or_default();
        starts.push(("", Instant::now()));
        let total = |stage: &str| {
            starts
                .windows(2)
                .filter(|pair| pair[0].0 == stage)
                .fold(0.0, |sum, pair| sum + (pair[1].1 - pair[0].1).as_secs_f64())
        };
        STAGES.iter().map(|&stage| (stage, total(stage))).collect()
    }
}
