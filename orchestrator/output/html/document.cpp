#include "orchestrator/output/html/document.hpp"

#include "model/exit_status.hpp"
#include "model/version.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/store/posix.hpp"
#include "orchestrator/store/signoff.hpp"

namespace shakedown {
extern const EmbeddedFiles page_styles;
extern const EmbeddedFiles page_scripts;
}  // namespace shakedown

namespace shakedown::html {
namespace {

constexpr std::string_view doctype = "<!DOCTYPE html>\n";

std::string page_title(PageKind kind) {
    return kind == PageKind::report ? "Shakedown report" : "Shakedown comparison";
}

Markup joined(EmbeddedFiles files) {
    Markup text;
    for (const EmbeddedFile& file : files) text += Markup::verbatim(file);
    return text;
}

Markup document_head(const std::string& title) {
    // The browser itself then refuses to fetch anything.
    constexpr const char* policy =
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";
    return tag("head", tag("meta").set("charset", "utf-8"),
               tag("meta").set("http-equiv", "Content-Security-Policy").set("content", policy),
               tag("meta").set("name", "viewport").set("content", "width=device-width"),
               tag("link").set("rel", "icon").set("href", "data:,"), tag("title", title),
               tag("style", joined(page_styles)));
}

}  // namespace

std::string whole_document(PageKind kind, std::string_view about, const Markup& body) {
    const Markup document =
        tag("html", document_head(dotted({page_title(kind), about})),
            tag("body", body, tag("footer", "Written by Shakedown ", version(), "."),
                tag("script", joined(page_scripts))))
            .set("lang", "en");
    return std::string(doctype) + document.source() + "\n";
}

bool is_our_page(std::string_view start) {
    const auto is_titled = [&](PageKind kind) {
        return start.find("<title>" + page_title(kind)) != std::string_view::npos;
    };
    return start.starts_with(doctype) &&
           (is_titled(PageKind::report) || is_titled(PageKind::comparison));
}

void require_new_or_page(const std::filesystem::path& file) {
    std::error_code unreadable;
    if (!is_regular_file(file, unreadable)) return;
    if (file.filename() == store::layout::page_file &&
        store::is_signoff(std::filesystem::absolute(file).parent_path()))
        throw InputError(file.string() + " is the page of a sign-off, so it is not replaced");
    const std::string start = store::InputFile(file).read(1024);
    if (!start.empty() && !is_our_page(start))
        throw InputError(file.string() +
                         " exists and is not a page of Shakedown's, so it is not replaced");
}

}  // namespace shakedown::html
