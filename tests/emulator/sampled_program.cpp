// One function runs nine of each ten instructions.

[[gnu::always_inline]] inline void spin(int turns) {
  for (int i = 0; i < turns; ++i) asm("");
}

[[gnu::noinline]] void most() { spin(180'000'000); }
[[gnu::noinline]] void least() { spin(20'000'000); }

[[gnu::noinline]] void step() {
  most();
  least();
}

int main() {
  for (int i = 0; i < 3; ++i) step();
}
