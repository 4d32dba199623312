//! Instances of one generic function, which panic past values that must be dropped.

use std::hint::black_box;
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

static DROPPED: AtomicU32 = AtomicU32::new(0);

struct Guard(u32);

impl Drop for Guard {
    #[inline(never)]
    fn drop(&mut self) {
        DROPPED.fetch_add(self.0, Relaxed);
    }
}

#[inline(never)]
fn work<const N: u32>(x: u32) -> String {
    let _first = Guard(N);
    let text = format!("{x}:{N}");
    assert!(x % 3 != 0);
    let _second = Guard(100);
    assert!(x % 3 != 1);
    text.repeat(2)
}

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    let works: [fn(u32) -> String; 3] = black_box([work::<1>, work::<2>, work::<3>]);
    let finished = works.iter().flat_map(|work| (0..3).filter_map(move |x| catch_unwind(|| work(x)).ok()));
    assert_eq!(finished.collect::<Vec<_>>(), ["2:12:1", "2:22:2", "2:32:3"]);
    assert_eq!(DROPPED.load(Relaxed), 3 * 6 + 6 * 100);
}
