// Usage: libyuv PLAIN.so NARROWED.so ROUNDS [PART_OF_A_NAME]
// Checks that two builds of libyuv's row functions agree, and prints the least time of each in nanoseconds.
// rows.inc has a line `ROW(result, name, parameters...)` for each function.
#include "../builds.h"
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

struct YuvConstants;

namespace {

// The odd size keeps the arrays from sharing cache sets.
constexpr int Width = 1920, Stride = 16 * Width + 320, Bytes = 5 * Stride + 832, Arrays = 8, Trials = 24;
alignas(64) uint8_t arrays[Arrays][Bytes], inputs[Arrays][Bytes], expected[Arrays][Bytes];
char **paths;
int rounds;
const char *wanted = "";

bool has(const std::string &text, const char *part) { return text.find(part) != std::string::npos; }

int pick(std::initializer_list<int> choices) { return choices.begin()[rand() % choices.size()]; }

// What libyuv's own callers pass: for 10-bit video, for limited range, and for eight levels.
int usual_scale(const std::string &function) {
  if (has(function, "16To8")) return 16384;
  if (has(function, "8To8")) return 220;
  if (has(function, "Multiply")) return 64;
  return has(function, "Quantize") ? 65536 / 32 : 1024;
}

// The first trial has the usual arguments, and is the one that is timed.
int64_t number(const std::string &function, const std::string &name, int trial) {
  if (has(name, "width") || name == "count" || name == "size") return trial ? 240 * (1 + rand() % 8) - rand() % 2 * 6 : Width;
  if (has(name, "stride")) return has(name, "tile") ? 64 : Stride;
  if (name == "scale") return trial ? pick({1, 127, 128, 255, 256, 257, 258, 16384, 32767, 32768}) : usual_scale(function);
  if (name == "depth") return trial ? 10 + rand() % 7 : 10;
  if (name == "source_y_fraction") return trial ? pick({0, 1, 127, 128, 255}) : 85;
  if (name == "dx") return 0x14000;
  if (name == "x" || name == "x32") return 0x2000;
  if (name == "src_stepx") return 4;
  if (name == "interval_size" || name == "w") return 32;
  if (name == "value" || name == "dither4" || name == "lumacoeff") return trial ? rand() : 0x07264b0f;
  return 16;
}

template <typename T> T argument(const std::string &function, const std::string &name, int place, int trial) {
  static const uint8_t shuffler[] = {2, 3, 0, 1, 6, 7, 4, 5};
  static const float steps[] = {0, 0, 1, 0.001f};
  if constexpr (std::is_same_v<T, const YuvConstants *>) {
    return T(symbol(paths[0], trial % 2 ? "kYuvJPEGConstants" : "kYuvI601Constants"));
  } else if constexpr (std::is_pointer_v<T>) {
    if (name == "shuffler") return T(shuffler);
    if (name == "uv_dudv") return T(steps);
    // Random bits would be subnormal numbers, which are slow, and NaNs.
    if constexpr (std::is_same_v<T, const float *>)
      for (int at = 0; at < Bytes / 4; at++)
        reinterpret_cast<float *>(inputs[place])[at] = rand() % 256 / 4096.f;
    return T(arrays[place]);
  } else {
    return T(number(function, name, trial));
  }
}

void fill(bool extreme) {
  static const uint8_t edges[] = {0, 0, 255, 255, 255, 255, 127, 128};
  uint64_t state = rand();
  for (auto &array : inputs)
    for (uint8_t &byte : array) {
      state = state * 6364136223846793005 + 1;
      byte = extreme ? edges[state >> 61] : state >> 56;
    }
}

template <typename Result, typename... Parameters>
void measure(Result (*)(Parameters...), const std::string &function, const char *declarations) {
  if (!has(function, wanted)) return;
  std::vector<std::string> names;
  std::istringstream list(declarations);
  for (std::string parameter; std::getline(list, parameter, ',');)
    names.push_back(parameter.substr(parameter.find_last_of(" *") + 1));

  struct Call {
    Result (*builds[2])(Parameters...);
    std::tuple<Parameters...> arguments;
    double run(int build) {
      if constexpr (std::is_void_v<Result>) return std::apply(builds[build], arguments), 0;
      else return std::apply(builds[build], arguments);
    }
  } call;
  for (int build : {0, 1})
    call.builds[build] = reinterpret_cast<Result (*)(Parameters...)>(symbol(paths[build], function.c_str()));
  for (int trial = Trials - 1; trial >= 0; trial--) {
    if (trial % (Trials / 2) == Trials / 2 - 1) fill(trial == Trials - 1);
    int place = 0;
    auto next = [&](auto type) { return place++, argument<decltype(type)>(function, names[place - 1], place - 1, trial); };
    call.arguments = std::tuple<Parameters...>{next(Parameters())...};
    memcpy(arrays, inputs, sizeof arrays);
    double result = call.run(0);
    memcpy(expected, arrays, sizeof arrays);
    memcpy(arrays, inputs, sizeof arrays);
    if (call.run(1) != result || memcmp(arrays, expected, sizeof arrays)) {
      fprintf(stderr, "%s gives other results in trial %d\n", function.c_str(), trial);
      exit(1);
    }
  }
  print_times(function.c_str(), 2, rounds, [](void *call, int build) { static_cast<Call *>(call)->run(build); }, &call);
}

} // namespace

int main(int count, char **arguments) {
  if (count < 4) {
    fputs("usage: libyuv PLAIN.so NARROWED.so ROUNDS [PART_OF_A_NAME]\n", stderr);
    return 2;
  }
  paths = arguments + 1, rounds = atoi(arguments[3]), wanted = count > 4 ? arguments[4] : "";
#define ROW(Result, Name, ...) measure(static_cast<Result (*)(__VA_ARGS__)>(nullptr), #Name, #__VA_ARGS__);
#include "rows.inc"
}
