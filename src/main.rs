// Lowered code consists of millions of small allocations. mimalloc packs them more tightly and makes them faster than
// the system's allocator does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    lacuna::run()
}
