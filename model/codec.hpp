#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "model/frame.hpp"
#include "model/names.hpp"

/// The binary form of any struct that lists its members in a static `fields`. Fields go by position
/// and samples as one block, because a fleet's gather moves millions of results.
namespace shakedown {

static_assert(std::endian::native == std::endian::little, "the wire form is little-endian");

template <class T>
concept HasFields = requires(T& value) { T::fields(value); };

template <class T>
concept Number = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;

class Encoder {
public:
    std::string take() { return std::move(bytes_); }

    template <Number T>
    void put(T value) {
        put_raw(&value, sizeof value);
    }
    void put(bool value) { put(static_cast<std::uint8_t>(value)); }
    template <NamedEnum E>
    void put(E value) {
        put(static_cast<std::uint8_t>(value));
    }
    void put(const std::string& text) {
        put_size(text.size());
        bytes_ += text;
    }
    template <class T>
    void put(const std::optional<T>& value) {
        put(value.has_value());
        if (value) put(*value);
    }
    template <class T>
    void put(const std::vector<T>& values) {
        put_size(values.size());
        if constexpr (Number<T>)
            put_raw(values.data(), values.size() * sizeof(T));
        else
            for (const T& value : values) put(value);
    }
    template <class K, class V, class Less>
    void put(const std::map<K, V, Less>& entries) {
        put_size(entries.size());
        for (const auto& [key, value] : entries) {
            put(key);
            put(value);
        }
    }
    template <class... Ts>
    void put(const std::variant<Ts...>& value) {
        put(static_cast<std::uint8_t>(value.index()));
        std::visit([this](const auto& held) { this->put(held); }, value);
    }
    template <HasFields T>
    void put(const T& value) {
        std::apply([&](const auto&... field) { (put(field), ...); }, T::fields(value));
    }

private:
    void put_size(std::size_t size) { put(static_cast<std::uint32_t>(size)); }
    void put_raw(const void* data, std::size_t size) {
        if (size > 0) bytes_.append(static_cast<const char*>(data), size);
    }

    std::string bytes_;
};

class Decoder {
public:
    explicit Decoder(std::string_view bytes) : rest_(bytes) {}

    bool at_end() const { return rest_.empty(); }

    template <Number T>
    void get(T& value) {
        take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    }
    void get(bool& value) { value = get_choice(2) == 1; }
    template <NamedEnum E>
    void get(E& value) {
        value = static_cast<E>(get_choice(names_of(E{}).size()));
    }
    void get(std::string& text) { text = take(get_size()); }
    template <class T>
    void get(std::optional<T>& value) {
        if (get_choice(2) == 1) get(value.emplace());
    }
    template <class T>
    void get(std::vector<T>& values) {
        const std::size_t count = get_size();
        if constexpr (Number<T>) {
            const std::string_view block = take(count * sizeof(T));
            values.resize(count);
            if (count > 0) std::memcpy(values.data(), block.data(), block.size());
        } else {
            values.clear();  // a member may start with defaults
            // A false count must not allocate more than the bytes behind it could fill.
            values.reserve(std::min(count, rest_.size() / sizeof(T)));
            for (std::size_t i = 0; i < count; ++i) get(values.emplace_back());
        }
    }
    template <class K, class V, class Less>
    void get(std::map<K, V, Less>& entries) {
        entries.clear();
        for (std::size_t left = get_size(); left > 0; --left) {
            std::pair<K, V> entry;
            get(entry.first);
            get(entry.second);
            entries.insert(std::move(entry));
        }
    }
    template <class... Ts>
    void get(std::variant<Ts...>& value) {
        const std::size_t wanted = get_choice(sizeof...(Ts));
        std::size_t index = 0;
        ((index++ == wanted ? get(value.template emplace<Ts>()) : void()), ...);
    }
    template <HasFields T>
    void get(T& value) {
        std::apply([&](auto&... field) { (get(field), ...); }, T::fields(value));
    }

private:
    std::string_view take(std::size_t size) {
        if (size > rest_.size()) throw WireError("a message ends early");
        const std::string_view taken = rest_.substr(0, size);
        rest_.remove_prefix(size);
        return taken;
    }
    std::size_t get_size() {
        std::uint32_t size = 0;
        get(size);
        return size;
    }
    std::size_t get_choice(std::size_t choices) {
        std::uint8_t choice = 0;
        get(choice);
        if (choice >= choices) throw WireError("a message holds an unknown value");
        return choice;
    }

    std::string_view rest_;
};

template <class T>
std::string encode(const T& value) {
    Encoder encoder;
    encoder.put(value);
    return encoder.take();
}

/// Throws WireError unless `bytes` is exactly one T.
template <class T>
T decode(std::string_view bytes) {
    Decoder decoder(bytes);
    T value{};
    decoder.get(value);
    if (!decoder.at_end()) throw WireError("a message has bytes left over");
    return value;
}

}  // namespace shakedown
