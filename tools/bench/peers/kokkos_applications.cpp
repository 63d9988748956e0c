// Kernels of the kinds that applications have, as a Kokkos user would write them. ../src/applications does the same work.
// Usage: kokkos_applications large|small. One line a kernel: name, median microseconds, check value.
#include <Kokkos_Core.hpp>
#include <Kokkos_ScatterView.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

namespace applications {
using namespace Kokkos;
using Team = TeamPolicy<>::member_type;
using Cube = MDRangePolicy<Rank<3>>;
constexpr bool on_host = std::is_same_v<DefaultExecutionSpace, DefaultHostExecutionSpace>;

KOKKOS_INLINE_FUNCTION uint32_t mix(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return x ^ (x >> 16);
}
KOKKOS_INLINE_FUNCTION double unit(uint32_t i) { return mix(i) / 4294967296.0; }

template <class F> double median_us(F run) {
  std::vector<double> us;
  for (int r = -2; r < 9; ++r) {
    fence();
    auto t = std::chrono::steady_clock::now();
    run();
    fence();
    if (r >= 0) us.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - t).count());
  }
  std::sort(us.begin(), us.end());
  return us[us.size() / 2];
}
template <class V> double squares(V v) {
  double s = 0;
  auto p = v.data();
  parallel_reduce(v.span(), KOKKOS_LAMBDA(size_t i, double& a) { a += double(p[i]) * p[i]; }, s);
  return s;
}
void row(const char* name, double us, double check) { std::printf("%-16s %12.2f us  check %.9e\n", name, us, check); }

void grids(int m) {
  View<double***> u("u", m, m, m), v("v", m, m, m);
  parallel_for(Cube({0, 0, 0}, {m, m, m}), KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) = unit((i * m + j) * m + k); });
  double us = median_us([&] {
    parallel_for(Cube({1, 1, 1}, {m - 1, m - 1, m - 1}), KOKKOS_LAMBDA(int i, int j, int k) {
      double s = 0;
      for (int a = 0; a < 3; ++a) for (int b = 0; b < 3; ++b) for (int c = 0; c < 3; ++c) s += u(i + a - 1, j + b - 1, k + c - 1);
      v(i, j, k) = s / 27.0;
    });
  });
  row("box27", us, squares(v));
  double dt = 0;
  us = median_us([&] {
    parallel_reduce(Cube({0, 0, 0}, {m, m, m}), KOKKOS_LAMBDA(int i, int j, int k, double& least) {
      least = Kokkos::fmin(least, 1.0 / (Kokkos::fabs(v(i, j, k)) + Kokkos::sqrt(1.4 * u(i, j, k) + 0.1)));
    }, Min<double>(dt));
  });
  row("courant", us, dt);
}

void lattice(int m) {
  const int n = m * m * m;
  View<float**, LayoutRight> f("f", 19, n), g("g", 19, n);
  parallel_for(19 * n, KOKKOS_LAMBDA(int i) { f.data()[i] = 0.05f + 0.01f * float(unit(i)); });
  double us = median_us([&] {
    parallel_for(n, KOKKOS_LAMBDA(int i) {
      const int X[19] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0};
      const int Y[19] = {0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1};
      const int Z[19] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1};
      int a = i / (m * m), b = i / m % m, c = i % m;
      float p[19], rho = 0, ux = 0, uy = 0, uz = 0;
      for (int q = 0; q < 19; ++q) {
        p[q] = f(q, (((a - X[q] + m) % m) * m + (b - Y[q] + m) % m) * m + (c - Z[q] + m) % m);
        rho += p[q]; ux += X[q] * p[q]; uy += Y[q] * p[q]; uz += Z[q] * p[q];
      }
      ux /= rho; uy /= rho; uz /= rho;
      float uu = ux * ux + uy * uy + uz * uz;
      for (int q = 0; q < 19; ++q) {
        float w = q == 0 ? 1.0f / 3 : q < 7 ? 1.0f / 18 : 1.0f / 36, eu = X[q] * ux + Y[q] * uy + Z[q] * uz;
        g(q, i) = p[q] + 1.2f * (w * rho * (1 + 3 * eu + 4.5f * eu * eu - 1.5f * uu) - p[q]);
      }
    });
  });
  row("lattice", us, squares(g));
}

void streams(int n) {
  View<double*> t("t", n), rate("rate", n), grid("grid", 1 << 20);
  View<double**, LayoutRight> table("table", 1 << 20, 5);
  View<uint64_t*> words("words", 2 * n);
  View<float*> rounds("rounds", n / 4);
  parallel_for(n, KOKKOS_LAMBDA(int i) { t(i) = 300 + 2000 * unit(i); });
  parallel_for(1 << 20, KOKKOS_LAMBDA(int i) { grid(i) = (i + 0.5 * unit(i)) / (1 << 20); for (int c = 0; c < 5; ++c) table(i, c) = unit(5 * i + c); });
  double us = median_us([&] {
    parallel_for(n, KOKKOS_LAMBDA(int i) {
      double s = 0, log_t = Kokkos::log(t(i));
      for (int r = 1; r <= 4; ++r) s += Kokkos::exp(0.3 * r * log_t - 900.0 * r / t(i));
      rate(i) = s * Kokkos::cos(0.001 * t(i));
    });
  });
  row("rates", us, squares(rate));
  us = median_us([&] {
    parallel_for(n / 4, KOKKOS_LAMBDA(int i) {
      double e = unit(i), s = 0;
      int low = 0, high = (1 << 20) - 1;
      while (high - low > 1) { int mid = (low + high) / 2; if (grid(mid) > e) high = mid; else low = mid; }
      double part = (e - grid(low)) / (grid(high) - grid(low));
      for (int c = 0; c < 5; ++c) s += table(low, c) + part * (table(high, c) - table(low, c));
      rate(i) = s;
    });
  });
  row("lookup", us, squares(subview(rate, pair<int, int>(0, n / 4))));
  us = median_us([&] { parallel_for(n / 2, KOKKOS_LAMBDA(int i) { atomic_xor(&words(mix(i) % (2 * n)), uint64_t(i)); }); });
  row("gups", us, squares(words));
  us = median_us([&] {
    parallel_for(n / 4, KOKKOS_LAMBDA(int i) {
      float a = -2.0f + 2.5f * (i % 2048) / 2048.0f, b = 1.2f * (i / 2048) / float(n / 8192), x = 0, y = 0;
      int k = 0;
      while (k < 200 && x * x + y * y < 4.0f) { float z = x * x - y * y + a; y = 2 * x * y + b; x = z; ++k; }
      rounds(i) = k;
    });
  });
  row("escape", us, squares(rounds));
}

void deposit(int n) {
  const int m = 128;
  View<double* [3]> x("x", n);
  View<double***> rho("rho", m + 1, m + 1, m + 1);
  parallel_for(n, KOKKOS_LAMBDA(int i) {
    int cell = int(int64_t(i) * m * m * m / n);
    x(i, 0) = cell / (m * m) + unit(3 * i); x(i, 1) = cell / m % m + unit(3 * i + 1); x(i, 2) = cell % m + unit(3 * i + 2);
  });
  Experimental::ScatterView<double***> copies(rho);
  double us = median_us([&] {
    deep_copy(rho, 0.0);
    copies.reset_except(rho);
    parallel_for(n, KOKKOS_LAMBDA(int p) {
      auto to = copies.access();
      int i = int(x(p, 0)), j = int(x(p, 1)), k = int(x(p, 2));
      double u = x(p, 0) - i, v = x(p, 1) - j, w = x(p, 2) - k;
      for (int a = 0; a < 2; ++a) for (int b = 0; b < 2; ++b) for (int c = 0; c < 2; ++c)
        to(i + a, j + b, k + c) += (a ? u : 1 - u) * (b ? v : 1 - v) * (c ? w : 1 - w);
    });
    Experimental::contribute(rho, copies);
  });
  row("deposit", us, squares(rho));
}

void matrices(int m, int side) {
  View<double**, LayoutRight> big("big", m, m);
  View<double*> x("x", m);
  parallel_for(m * m, KOKKOS_LAMBDA(int i) { big.data()[i] = unit(i); if (i < m) x(i) = unit(i + 5); });
  double form = 0;
  double us = median_us([&] {
    parallel_reduce(TeamPolicy<>(m, AUTO), KOKKOS_LAMBDA(const Team& t, double& total) {
      int r = t.league_rank();
      double s = 0;
      parallel_reduce(TeamThreadRange(t, m), [&](int c, double& acc) { acc += big(r, c) * x(c); }, s);
      single(PerTeam(t), [&] { total += x(r) * s; });
    }, form);
  });
  row("form", us, form);
  View<float**, LayoutRight> a("a", side, side), b("b", side, side), c("c", side, side);
  parallel_for(side * side, KOKKOS_LAMBDA(int i) { a.data()[i] = unit(i); b.data()[i] = unit(i + 9); });
  using Tile = View<float[32][32], LayoutRight, DefaultExecutionSpace::scratch_memory_space, MemoryUnmanaged>;
  const int tiles = side / 32;
  us = median_us([&] {
    parallel_for(TeamPolicy<>(tiles * tiles, on_host ? 1 : 256).set_scratch_size(0, PerTeam(3 * Tile::shmem_size())), KOKKOS_LAMBDA(const Team& t) {
      Tile p(t.team_scratch(0)), q(t.team_scratch(0)), s(t.team_scratch(0));
      const int top = t.league_rank() / tiles * 32, left = t.league_rank() % tiles * 32;
      parallel_for(TeamThreadRange(t, 1024), [&](int e) { s(e / 32, e % 32) = 0; });
      for (int from = 0; from < side; from += 32) {
        parallel_for(TeamThreadRange(t, 1024), [&](int e) { p(e / 32, e % 32) = a(top + e / 32, from + e % 32); q(e / 32, e % 32) = b(from + e / 32, left + e % 32); });
        t.team_barrier();
        parallel_for(TeamThreadRange(t, 1024), [&](int e) { float acc = 0; for (int k = 0; k < 32; ++k) acc += p(e / 32, k) * q(k, e % 32); s(e / 32, e % 32) += acc; });
        t.team_barrier();
      }
      parallel_for(TeamThreadRange(t, 1024), [&](int e) { c(top + e / 32, left + e % 32) = s(e / 32, e % 32); });
    });
  });
  row("tiles", us, squares(c));
}

void steps(int n) {
  const int m = 256;
  View<double**> u("u", m, m), v("v", m, m);
  double us = median_us([&] {
    parallel_for(MDRangePolicy<Rank<2>>({0, 0}, {m, m}), KOKKOS_LAMBDA(int i, int j) { v(i, j) = u(i, j) = unit(i * m + j); });
    for (int s = 0; s < 200; ++s) {
      parallel_for(MDRangePolicy<Rank<2>>({1, 1}, {m - 1, m - 1}), KOKKOS_LAMBDA(int i, int j) { v(i, j) = 0.25 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)); });
      std::swap(u, v);
    }
  });
  row("steps", us, squares(u));
  View<double*> x("x", n), y("y", n);
  parallel_for(n, KOKKOS_LAMBDA(int i) { x(i) = unit(i); });
  us = median_us([&] {
    View<double*> temporary("temporary", n);
    parallel_for(n, KOKKOS_LAMBDA(int i) { temporary(i) = 2 * x(i); });
    parallel_for(n, KOKKOS_LAMBDA(int i) { y(i) = temporary(i) + 1; });
  });
  row("temporary", us, squares(y));
  View<double*, HostSpace> mirror("mirror", n);
  us = median_us([&] { deep_copy(mirror, x); deep_copy(y, mirror); });
  row("round-trip", us, squares(y));
}

}  // namespace applications

int main(int argc, char** argv) {
  Kokkos::ScopeGuard guard(argc, argv);
  const bool large = argc > 1 && std::string(argv[1]) == "large";
  using namespace applications;
  grids(large ? 400 : 256);
  lattice(large ? 200 : 120);
  streams(large ? 1 << 26 : 1 << 23);
  deposit(large ? 1 << 25 : 1 << 23);
  matrices(large ? 16384 : 4096, large ? 4096 : 1024);
  steps(large ? 1 << 25 : 1 << 23);
}
