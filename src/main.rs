//! The `ontoscrape` program.

// It replaces `malloc` too (the `override` feature): Oxigraph frees strings that RocksDB allocated.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    ontoscrape::cli::main()
}
