// Loses Rust values in a cycle, by forgetting them, and in a thread; keeps one in a static.
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hint::black_box;
use std::rc::Rc;
use std::sync::OnceLock;

struct Peer {
    other: RefCell<Option<Rc<Peer>>>,
}

static KEPT: OnceLock<Vec<String>> = OnceLock::new();

#[inline(never)]
fn lose_cycle() {
    let one = Rc::new(Peer { other: RefCell::new(None) });
    let two = Rc::new(Peer { other: RefCell::new(Some(one.clone())) });
    *one.other.borrow_mut() = Some(two);
    black_box(&one);
}

#[inline(never)]
fn forget_strings() {
    std::mem::forget(black_box(vec!["x".repeat(201); 3]));
}

fn main() {
    lose_cycle();
    std::thread::spawn(forget_strings).join().unwrap();
    KEPT.get_or_init(|| vec!["y".repeat(301)]);
    let squares: BTreeMap<u32, String> = (0..1000).map(|n| (n, (n * n).to_string())).collect();
    println!("{}", squares.len());
}
