#include "io/formats/dicom/private_tags.hpp"

#include <charconv>
#include <cstring>
#include <sstream>

namespace tessera::io {
namespace {

template <class T>
std::vector<double> numbers_in_bytes(const Uint8* bytes, std::size_t size) {
  std::vector<T> values(size / sizeof(T));
  std::copy_n(bytes, values.size() * sizeof(T), reinterpret_cast<Uint8*>(values.data()));
  return {values.begin(), values.end()};
}

}  // namespace

std::optional<DcmTagKey> private_tag(Tags tags, Uint16 group, std::string_view creator, Uint16 element) {
  for (Uint16 block = 0x10; block < 0x20; ++block) {
    if (tags.text({group, block}) == creator) return DcmTagKey(group, static_cast<Uint16>(block << 8 | element));
  }
  return {};
}

std::string private_text(Tags tags, const DcmTagKey& tag) {
  DcmElement* element = tags.element(tag);
  Uint8* bytes = nullptr;
  if (!element || element->isaString()) return tags.text(tag);
  if (element->getUint8Array(bytes).bad() || !bytes) return {};
  const std::string padded(reinterpret_cast<const char*>(bytes), element->getLength());
  return padded.substr(0, padded.find_last_not_of(std::string_view(" \0", 2)) + 1);
}

std::vector<double> private_numbers(Tags tags, const DcmTagKey& tag, DcmEVR type) {
  DcmElement* element = tags.element(tag);
  std::vector<double> numbers;
  Uint8* bytes = nullptr;
  if (!element || element->getUint8Array(bytes).bad() || !bytes) {
    while (const auto number = tags.number(tag, static_cast<int>(numbers.size()))) numbers.push_back(*number);
    return numbers;
  }
  if (type == EVR_FD) return numbers_in_bytes<double>(bytes, element->getLength());
  if (type == EVR_FL) return numbers_in_bytes<float>(bytes, element->getLength());
  std::istringstream values(private_text(tags, tag));
  for (std::string value; std::getline(values, value, '\\');) numbers.push_back(OFStandard::atof(value.c_str()));
  return numbers;
}

std::vector<double> csa_numbers(Tags tags, std::string_view wanted) {
  Uint8* data = nullptr;
  const auto tag = private_tag(tags, 0x0029, "SIEMENS CSA HEADER", 0x10);
  DcmElement* element = tag ? tags.element(*tag) : nullptr;
  if (!element || element->getUint8Array(data).bad() || !data) return {};
  const std::string_view bytes(reinterpret_cast<const char*>(data), element->getLength());
  const auto word = [&](std::size_t at) {
    std::uint32_t value = 0;
    std::memcpy(&value, &bytes[at], sizeof value);
    return std::size_t{value};
  };
  constexpr std::size_t entry_bytes = 84;
  constexpr std::size_t item_bytes = 16;
  for (std::size_t at = 16; bytes.starts_with("SV10") && at + entry_bytes <= bytes.size();) {
    const std::string_view name = bytes.substr(at, 64);
    std::vector<double> numbers;
    std::size_t items = word(at + 76);
    for (at += entry_bytes; items > 0 && at + item_bytes <= bytes.size(); --items) {
      const std::string_view value = bytes.substr(at + item_bytes, word(at + 4));
      if (double number = 0; std::from_chars(value.begin(), value.end(), number).ec == std::errc())
        numbers.push_back(number);
      at += item_bytes + (word(at + 4) + 3) / 4 * 4;
    }
    if (name.substr(0, name.find('\0')) == wanted) return numbers;
  }
  return {};
}

}  // namespace tessera::io
