shakedown_module(html
    SOURCES components.cpp document.cpp limits.cpp load_charts.cpp markup.cpp metric_charts.cpp
            page.cpp page_data.cpp panels.cpp samples.cpp wording.cpp
            charts/axis.cpp charts/bars.cpp charts/bundle.cpp charts/curves.cpp charts/drawing.cpp
            charts/lanes.cpp charts/matrix.cpp charts/strip.cpp
            comparison/charts.cpp comparison/page.cpp comparison/table.cpp
            sections/charts.cpp sections/drift.cpp sections/evidence.cpp sections/fleet_map.cpp
            sections/headlines.cpp sections/inventory.cpp sections/method.cpp sections/spread.cpp
            sections/hardware.cpp sections/links.cpp sections/verdict.cpp
            sheets/figures.cpp sheets/identity.cpp sheets/sheet.cpp sheets/telemetry.cpp
            sections/clauses.cpp sections/signing.cpp
    PUBLIC shakedown::verdict shakedown::compare shakedown::output
    PRIVATE shakedown::hostlist shakedown::text shakedown::unicode)
shakedown_embed(shakedown_html page_styles
    assets/theme.css assets/layout.css assets/charts.css assets/sections.css assets/comparison.css
    assets/links.css assets/narrow.css assets/print.css assets/signing.css)
shakedown_embed(shakedown_html page_scripts
    assets/page.js assets/sheets.js assets/comparison.js assets/save_svg.js)
