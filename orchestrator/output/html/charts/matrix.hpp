#pragma once

#include <span>

#include "orchestrator/output/html/markup.hpp"
#include "orchestrator/output/html/page_data.hpp"
#include "orchestrator/output/link_matrix.hpp"

/// Three ways to draw links. Each cell is shaded by how far it falls short of like links.
namespace shakedown::html {

using output::LinkMatrix;

/// With every figure, for a few ends.
Markup matrix_table(const LinkMatrix& matrix, const PageData& page);

/// For any number of ends. Where they are too many, a cell is a leaf or a run of nodes, and shows
/// the worst of its links.
Markup matrix_map(const LinkMatrix& matrix, const PageData& page);

/// The shades alone, of the worst figure of each pair in these matrices of one node.
Markup matrix_thumbnail(std::span<const LinkMatrix> matrices, const PageData& page);

/// Whether any link broke, or is beyond the tolerance.
bool has_trouble(const LinkMatrix& matrix, const PageData& page);

Markup matrix_legend();

}  // namespace shakedown::html
