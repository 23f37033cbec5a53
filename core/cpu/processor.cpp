#include "core/cpu/processor.hpp"

#include <hwy/targets.h>
#include <hwy/timer.h>

#include <array>

namespace tessera {
namespace {

std::string ask_processor() {
  std::array<char, 100> model{};
  std::string name = hwy::platform::GetCpuString(model.data()) ? model.data() : "CPU";
  name.erase(name.find_last_not_of(' ') + 1);
  const std::int64_t targets = hwy::SupportedTargets();
  if (targets & HWY_AVX3) return name + ", AVX-512";
  return targets & HWY_AVX2 ? name + ", AVX2" : name;
}

}  // namespace

std::string processor_name() {
  // In a virtual machine each question to the processor takes tens of microseconds.
  static const std::string name = ask_processor();
  return name;
}

}  // namespace tessera
