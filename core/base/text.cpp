#include "core/base/text.hpp"

namespace tessera {

std::string format_arguments(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

std::string count_text(std::int64_t count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3) digits.insert(at, ",");
  return digits;
}

std::string duration_text(double milliseconds) {
  if (milliseconds >= 1000) return text("{:.2f} s", milliseconds / 1000);
  return text("{:.{}f} ms", milliseconds, milliseconds < 10 ? 2 : milliseconds < 100 ? 1 : 0);
}

std::string bytes_text(std::int64_t bytes) {
  const double megabytes = static_cast<double>(bytes) / 1e6;
  return megabytes < 999.5 ? text("{:.3g} MB", megabytes) : text("{:.1f} GB", megabytes / 1000);
}

}  // namespace tessera
