//! RUSTFLAGS reach build scripts too.

fn main() {
    println!("cargo:rustc-env=TEXT=whittle it down to what matters");
}
