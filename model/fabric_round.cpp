#include "model/fabric_round.hpp"

#include <charconv>
#include <span>

#include "model/params.hpp"
#include "model/text.hpp"

namespace shakedown {

std::string with_round(std::string_view details, const FabricRound& round) {
    Params all = split_params(details);
    all["began"] = std::to_string(round.began);
    all["round"] = std::to_string(round.number);
    all["flows"] = std::to_string(round.flows);
    all["purpose"] = name_of(round.purpose);
    return join_params(all);
}

FabricRound round_in(std::string_view details) {
    FabricRound round;
    for (const std::string_view word : split(details, ' ')) {
        const std::size_t equals = word.find('=');
        const std::string_view key = word.substr(0, equals);
        const std::string_view value = word.substr(equals + 1);
        const auto read = [&](auto& number) {
            const std::span<const char> digits(value);
            std::from_chars(digits.data(), digits.data() + digits.size(), number);
        };
        if (key == "began") read(round.began);
        if (key == "round") read(round.number);
        if (key == "flows") read(round.flows);
        if (key == "purpose") round.purpose = from_name<Purpose>(value).value_or(Purpose::none);
    }
    return round && round.number > 0 && round.flows > 0 ? round : FabricRound{};
}

}  // namespace shakedown
