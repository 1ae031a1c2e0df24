#pragma once

#include <cstddef>
#include <map>

#include "orchestrator/output/html/markup.hpp"
#include "orchestrator/output/html/page_data.hpp"

namespace shakedown::html {

/// What a vendor needs to take a part back: a GPU, a node, a port, a link, an uplink or a group.
/// A sheet stands by itself and has no other part's figures. It prints on one page: each of its
/// lists has a greatest length, and says how much it leaves out.
class Sheets {
public:
    explicit Sheets(const PageData& page) : page_(page) {}

    /// Of a subject that failed; see Verdict::of.
    Markup of(std::size_t subject);

private:
    const fleet::Strain& usual_conditions_of(const Kind& kind);

    const PageData& page_;
    std::map<const Kind*, fleet::Strain> usual_;
};

}  // namespace shakedown::html
