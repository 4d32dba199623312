use std::hint::black_box;

fn main() {
    let text = env!("TEXT").as_bytes();
    for (seed, hash) in (0..).zip(black_box(hashes::HASHES)) {
        assert_eq!(hash(text), hashes::hash_with(black_box(seed), text));
    }
}
