"""Side-by-side benchmarks: `./dev bench` lists them."""
