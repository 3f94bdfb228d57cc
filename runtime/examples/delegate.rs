//! A parent owns its child, and the child points back weakly, so both are freed.

use archeck_runtime::{AtomicProperty, Strong, Weak};

struct Screen {
    title: &'static str,
    download: AtomicProperty<Strong<Download>>,
}

struct Download {
    delegate: Weak<Screen>,
}

impl Download {
    fn report(&self, progress: u32) {
        match self.delegate.load() {
            Some(screen) => println!("{}: {progress}%", screen.title),
            None => println!("no delegate at {progress}%"),
        }
    }
}

fn main() {
    let screen = Strong::new(Screen { title: "Updates", download: AtomicProperty::new() });
    let download = Strong::new(Download { delegate: Strong::downgrade(&screen) });
    screen.download.set(Some(&download));

    download.report(50);
    drop(screen);
    download.report(100);
}
