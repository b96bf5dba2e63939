#pragma once

// Numbers and strings as the bytes that travel between ranks. No read goes past the end.

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

namespace papiary::detail {

template <class T>
concept PlainValue = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <PlainValue Value>
void put(std::string& bytes, Value value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Appends the text's length and then the text, which may hold any bytes.
inline void put(std::string& bytes, std::string_view text) {
  put(bytes, text.size());
  bytes.append(text);
}

template <PlainValue Value>
Value take(std::string_view& bytes) noexcept {
  Value value{};
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
  return value;
}

/// A `std::string_view` points into `bytes`, and so needs no memory.
template <class Text = std::string>
Text take(std::string_view& bytes) {
  const auto size = take<std::size_t>(bytes);
  const std::string_view text = bytes.substr(0, size);
  bytes.remove_prefix(text.size());
  return Text{text};
}

}  // namespace papiary::detail
