#pragma once

#include <string>
#include <vector>

#include "orchestrator/text/findings.hpp"
#include "orchestrator/verdict/assess.hpp"
#include "orchestrator/verdict/shared_faults.hpp"

/// The sentences that every form of the verdict shares. They hold text from files as it came:
/// whoever prints them makes them safe for the medium.
namespace shakedown::text {

/// `GPU`, `CPU device` or `MIG slice` where all of the fleet's are that; otherwise `device`.
std::string device_noun(const fleet::Fleet& fleet);

/// As an administrator calls it: a pair is a `link`, and of a switch it is the `uplink` that fails.
std::string noun_of(SubjectKind kind);

/// A sentence for each kind of figure that Shakedown did not measure on a GPU.
std::vector<std::string> provenance(const fleet::Fleet& fleet);

/// `gpu03 GPU-8932f937` or `gpu03 rail1`.
std::string subject_name(const verdict::SubjectVerdict& subject);

/// For a list that is by node already: a device's whole id, or `port gpu03 rail1`.
std::string name_in_node(const verdict::SubjectVerdict& subject);

/// `all 8 GPUs`, or `7 of its 8 GPUs`.
std::string sharers_of(const verdict::SharedFault& fault, const std::string& noun);

/// The sentence for what gives it its grade; empty if it passed. For `title`, see `sentence`.
std::string chief_fault(const verdict::SubjectVerdict& subject, const std::string& title = {});

/// What is chiefly wrong with a device, in a few words that are the same for like faults; empty if
/// it passed. A `title` takes the place of the worst finding's metric.
std::string complaint(const verdict::SubjectVerdict& device, const std::string& title = {});

}  // namespace shakedown::text
