#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include "base/ByteScan.h"
#include "base/Module.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/encoding/Digits.h"
#include "functions/scalar/strings/Pieces.h"
#include "functions/scalar/strings/StringRows.h"
#include "functions/scalar/web/Url.h"

namespace millrace {
namespace {

using View = std::string_view;
/// Finds a part of a URL, or of a host.
using Part = View (*)(View);
constexpr auto kNotFound = View::npos;
constexpr ByteSet kEndsSegment("/?#");

Binding extracting(Part part) {
    return [part](Call& call) {
        requireText(call, 0);
        return call.returns(TypeId::String, [part](const KernelInput& input) {
            return takeParts(input.columns[0], [part](View url) {
                const View found = part(url);
                return found.data() != nullptr ? found : url.substr(0, 0);
            });
        });
    };
}

Binding cutting(Part part) {
    return perRow([part](Text& out, View url) {
        const View found = part(url);
        appendPadded(out, {url.begin(), found.empty() ? url.end() : found.begin()});
        if (!found.empty()) appendPadded(out, {found.end(), url.end()});
    });
}

/// `split` adds the strings of one row.
Binding listing(void (*split)(View url, Pieces& out)) {
    return [split](Call& call) {
        requireText(call, 0);
        return call.returns(Pieces::type(), [split](const KernelInput& input) {
            const TextRows urls(input[0]);
            Pieces lists(input.rows);
            for (size_t row = 0; row < input.rows; ++row) {
                split(urls[row], lists);
                lists.endRow();
            }
            return lists.finish();
        });
    };
}

View withoutFirst(View part, char mark) { return part.starts_with(mark) ? part.substr(1) : part; }
View withoutWww(View host) { return absl::StripPrefix(host, "www."); }

View topLevelDomain(View host) {
    const View last = host.substr(offsetAfterLast(host, '.'));
    return last.size() == host.size() || last.empty() || static_cast<Int8>(last.front()) <= '9' ? View() : last;
}

/// Asks the list of public suffixes, which is slow, and remembers some answers. The names must outlive it.
class Suffixes {
public:
    /// The end of a host, from the name that someone registered.
    View registeredDomain(View host) {
        const auto labelBefore = [&](size_t label) {
            return label < 2 ? 0 : offsetAfterLast(host.substr(0, label - 1), '.');
        };
        const size_t second = labelBefore(offsetAfterLast(host, '.'));
        const View lastTwo = host.substr(second);
        return second > 0 && lastTwo.front() != '.' && isPublic(lastTwo) ? host.substr(labelBefore(second)) : lastTwo;
    }

private:
    struct Answer {
        View name;
        bool isPublic;
    };

    bool isPublic(View name) {
        static const SuffixTest kIsSuffix = moduleExport<SuffixTest>("suffixes", "kIsPublicSuffix");
        Answer& answer = answers_[std::hash<View>()(name) % answers_.size()];
        if (answer.name != name) answer = {.name = name, .isPublic = kIsSuffix(std::string(name).c_str())};
        return answer.isPublic;
    }

    std::array<Answer, 1024> answers_{};
};

View whole(View part) { return part; }
View firstLabel(View name) { return {name.begin(), findByte(name.begin(), name.end(), '.')}; }

/// `ofHost` of the host, and if there is an `ofDomain`, that of the registered domain in the result.
Binding extractingFromHost(bool rfc, Part ofHost, Part ofDomain) {
    return [=](Call& call) {
        requireText(call, 0);
        return call.returns(TypeId::String, [=](const KernelInput& input) {
            const TextRows urls(input[0]);
            std::optional<Suffixes> suffixes;
            if (ofDomain != nullptr) suffixes.emplace();
            TextWriter out(input.rows);
            for (size_t row = 0; row < input.rows; out.endRow(row++)) {
                const View host = url::host(urls[row], rfc);
                if (host.empty()) continue;
                const View part = ofHost(host);
                appendPadded(out.text(), suffixes ? ofDomain(suffixes->registeredDomain(part)) : part);
            }
            return out.finish();
        });
    };
}

View path(View url) {
    const View full = url::fullPath(url);
    return {full.begin(), findByte(full.begin(), full.end(), '?', '#')};
}

/// A password may hold the marks that otherwise end it.
View networkLocation(View url) {
    const View scheme = url::scheme(url);
    if (url.substr(scheme.size()).starts_with("://")) url.remove_prefix(scheme.size() + 1);
    absl::ConsumePrefix(&url, "//");
    const size_t end = url.find_first_of("/?#");
    const size_t user = url.substr(0, url.find('/')).rfind('@');
    return url.substr(0, user == kNotFound ? end : url.find_first_of("/?#", user));
}

View leadingWww(View url) {
    const size_t slashes = url.find('/');
    if (slashes == kNotFound || !url.substr(slashes).starts_with("//")) return {};
    url.remove_prefix(slashes + 2);
    url.remove_prefix(url.substr(0, url.find('/')).find('@') + 1);
    return url.size() > 4 && url.starts_with("www.") ? url.substr(0, 4) : View();
}

Binding portOf(bool rfc) {
    return [rfc](Call& call) {
        if (call.size() == 1) call.append(unsignedLiteral(0));
        return bindRows(call, [rfc](View url, UInt16 otherwise) {
            const View host = url::host(url, rfc);
            View rest = host.empty() ? View() : withoutFirst({host.end(), url.end()}, ']');
            if (!absl::ConsumePrefix(&rest, ":")) return otherwise;
            rest = rest.substr(0, rest.find_first_of("/?#"));
            UInt16 port = 0;
            const auto [end, error] = std::from_chars(rest.begin(), rest.end(), port);
            return error == std::errc() && end == rest.end() ? port : otherwise;
        });
    };
}

View parameterValue(View url, View name) {
    const View found = url::parameter(url, name);
    return found.empty() ? url.substr(0, 0) : found.substr(name.size() + 1);
}

ExprPtr bindExtractParameter(Call& call) {
    if (!call.isConstant(1) || call.constant(1).isNull()) {
        return bindRows(call, [](Text& out, View url, View name) { appendPadded(out, parameterValue(url, name)); });
    }
    requireText(call, 0);
    return call.returns(TypeId::String, [name = call.constantString(1)](const KernelInput& input) {
        return takeParts(input.columns[0], [&](View url) { return parameterValue(url, name); });
    });
}

void appendWithoutParameter(Text& out, View url, View name) {
    const View found = url::parameter(url, name);
    if (found.empty()) {
        appendPadded(out, url);
        return;
    }
    View before(url.begin(), found.begin());
    View after(found.end(), url.end());
    if (!absl::ConsumePrefix(&after, "&")) absl::ConsumeSuffix(&before, "&");
    appendPadded(out, before);
    appendPadded(out, after);
}

ExprPtr bindCutParameter(Call& call) {
    if (!call.type(1).isArray()) {
        return bindRows(call, [](Text& out, View url, View name) { appendWithoutParameter(out, url, name); });
    }
    const Value names = call.constant(1);
    call.require(1, names.list().empty() || call.type(1).element() == TypeId::String, "an array of strings");
    ExprPtr url = call[0];
    for (const Value& name : names.list()) url = call.apply("cutURLParameter", {url, stringLiteral(name.string())});
    return url;
}

template <bool NamesOnly>
void listParameters(View url, Pieces& out) {
    const char* end = url.end();
    for (const char* at = findByte(url.begin(), end, '?', '#'); at != end;) {
        const char* start = at + 1;
        at = findByte(start, end, '=', '&', '#', '?');
        if (at == end) return;
        if (*at == '?') continue;
        if (NamesOnly) out.add(start, at);
        if (*at == '=') at = findByte(at, end, '&', '#');
        if (!NamesOnly) out.add(start, at);
    }
}

/// Calls `visit` with the bounds of the URL up to each `/`, `?` or `#` after its host.
template <bool PathOnly>
void forEachLevel(View url, auto visit) {
    static constexpr ByteSet kInProtocol("abcdefghijklmnopqrstuvwxyz0123456789");
    const char* end = url.end();
    const View rest(kInProtocol.skip(url.begin(), end), end);
    if (rest.size() == url.size() || !rest.starts_with("://") || rest.size() == 3) {
        if (!PathOnly && !url.empty()) visit(url.begin(), end);
        return;
    }
    const char* at = kEndsSegment.find(rest.begin() + 3, end);
    const char* start = PathOnly ? at : url.begin();
    if (!PathOnly) visit(start, at == end ? end : at + 1);
    if (at == end) return;
    // A level ends with each mark that does not follow another.
    for (UInt64 followsMark = 1; at < end; at += kWordOfBytes) {
        const UInt64 marks = kEndsSegment.membersAt(at) & lowBits(end - at);
        for (UInt64 ends = marks & ~((marks << 1) | followsMark); ends != 0; ends &= ends - 1) {
            visit(start, at + std::countr_zero(ends) + 1);
        }
        followsMark = marks >> (kWordOfBytes - 1);
    }
    if (!kEndsSegment.contains(url.back())) visit(start, end);
}

template <bool PathOnly>
void listHierarchy(View url, Pieces& out) {
    // The levels can take up to the square of the URL's bytes.
    if (UInt128{url.size()} * url.size() > kMostTextBytes) {
        UInt128 bytes = 0;
        forEachLevel<PathOnly>(url, [&](const char* begin, const char* end) { bytes += end - begin; });
        checkTextSize(bytes);
    }
    forEachLevel<PathOnly>(url, [&](const char* begin, const char* end) { out.add(begin, end); });
}

Binding percentEncoding(bool spaceAsPlus) {
    return [spaceAsPlus](Call& call) {
        struct Spelling {
            std::array<char, 3> text;
            UInt8 size;
        };
        std::array<Spelling, 256> spellings{};
        for (size_t byte = 0; byte < spellings.size(); ++byte) {
            const auto letter = static_cast<char>(byte);
            const bool isPlain = absl::ascii_isalnum(letter) || View("-_.~").contains(letter);
            spellings[byte] =
                isPlain ? Spelling{{letter}, 1} : Spelling{{'%', kHexDigits[byte / 16], kHexDigits[byte % 16]}, 3};
        }
        if (spaceAsPlus) spellings[' '] = {{'+'}, 1};
        return bindRows(call, [spellings](Text& out, View text) {
            char* to = out.extend(3 * text.size());
            for (const char letter : text) {
                const Spelling& spelling = spellings[static_cast<UInt8>(letter)];
                std::memcpy(to, &spelling, sizeof(spelling));
                to += spelling.size;
            }
            out.resize(to - out.data());
        });
    };
}

Binding percentDecoding(bool plusAsSpace) {
    return perRow([plusAsSpace](Text& out, View text) {
        const char* end = text.end();
        const char* at = text.size() < sizeof(ByteBlock) ? text.begin() : findByte(text.begin(), end, '%', '+');
        char* to = copyPadded<kShortText>({text.begin(), at}, out.extend(text.size()));
        for (; at != end; ++at) {
            if (*at == '%' && end - at > 2 && (hexValue(at[1]) | hexValue(at[2])) < 16) {
                *to++ = static_cast<char>((hexValue(at[1]) * 16) + hexValue(at[2]));
                at += 2;
            } else {
                *to++ = *at == '+' && plusAsSpace ? ' ' : *at;
            }
        }
        out.resize(to - out.data());
    });
}

/// Each of these has a twin whose name ends in RFC.
void defineHosts(FunctionRegistry& registry) {
    const auto add = [&](View name, View summary, View result, Arity arity, const std::function<Binding(bool)>& bind) {
        const View signature = arity.most == 1 ? "url" : "url[, default]";
        registry.add({name, signature, summary,
                      registry.keep(fmt::format("{}('http://www.mill.co.uk:81/a') => {}", name, result)), arity,
                      bind(false)});
        registry.add({registry.keep(fmt::format("{}RFC", name)), signature,
                      registry.keep(fmt::format("{}, for URLs that may have a password or an IPv6 address.", name)),
                      registry.keep(fmt::format("{}RFC('http://me:pw@www.mill.co.uk:81/a') => {}", name, result)),
                      arity, bind(true)});
    };
    const auto addPart = [&](View name, View summary, View result, Part ofHost, Part ofDomain = nullptr) {
        add(name, summary, result, {1}, [=](bool rfc) { return extractingFromHost(rfc, ofHost, ofDomain); });
    };
    addPart("domain", "The host.", "www.mill.co.uk", whole);
    addPart("domainWithoutWWW", "The host, without a leading `www.`.", "mill.co.uk", withoutWww);
    addPart("topLevelDomain", "The last label of the host.", "uk", topLevelDomain);
    addPart("firstSignificantSubdomain", "The label of the host that stands before its public suffix.", "mill",
            withoutWww, firstLabel);
    addPart("cutToFirstSignificantSubdomain", "The host from its first significant subdomain on.", "mill.co.uk",
            withoutWww, whole);
    addPart("cutToFirstSignificantSubdomainWithWWW", "Likewise, where `www` may be that subdomain.", "mill.co.uk",
            whole, whole);
    add("port", "The port, or else the default, which is 0.", "81", {1, 2}, portOf);
}

void define(FunctionRegistry& registry) {
    defineHosts(registry);
    const auto add = [&](View name, View summary, View result, Binding bind) {
        const View example = registry.keep(fmt::format("{}('http://www.a.example/b?c=1#d') => {}", name, result));
        registry.add({name, "url", summary, example, {1}, std::move(bind)});
    };
    add("protocol", "The scheme.", "http", extracting(url::scheme));
    add("netloc", "The user, password, host and port.", "www.a.example", extracting(networkLocation));
    add("path", "The path.", "/b", extracting(path));
    add("pathFull", "The path, query string and fragment.", "/b?c=1#d", extracting(url::fullPath));
    add("queryString", "What stands between `?` and `#`.", "c=1",
        extracting([](View url) { return withoutFirst(url::query(url), '?'); }));
    add("fragment", "What follows `#`.", "d",
        extracting([](View url) { return withoutFirst(url::fragment(url), '#'); }));
    add("queryStringAndFragment", "The query string and the fragment.", "c=1#d",
        extracting([](View url) { return withoutFirst(url::queryAndFragment(url), '?'); }));
    add("cutWWW", "The URL without its host's leading `www.`.", "http://a.example/b?c=1#d", cutting(leadingWww));
    add("cutQueryString", "The URL without its query string.", "http://www.a.example/b#d", cutting(url::query));
    add("cutFragment", "The URL without its fragment.", "http://www.a.example/b?c=1", cutting(url::fragment));
    add("cutQueryStringAndFragment", "The URL without its query string and fragment.", "http://www.a.example/b",
        cutting(url::queryAndFragment));
    add("extractURLParameters", "Each `name=value`, not decoded.", "['c=1']", listing(listParameters<false>));
    add("extractURLParameterNames", "The name of each parameter.", "['c']", listing(listParameters<true>));
    add("URLPathHierarchy", "The path up to each `/`, `?` or `#`.", "['/b?','/b?c=1#','/b?c=1#d']",
        listing(listHierarchy<true>));
    registry.add({"URLHierarchy",
                  "url",
                  "The URL up to each `/`, `?` or `#` after its host.",
                  "URLHierarchy('http://a.example/b') => ['http://a.example/','http://a.example/b']",
                  {1},
                  listing(listHierarchy<false>)});
    registry.add({"extractURLParameter",
                  "url, name",
                  "The value of the first parameter of that name, not decoded.",
                  "extractURLParameter('/?a=1&b=2', 'b') => 2",
                  {2},
                  bindExtractParameter});
    registry.add({"cutURLParameter",
                  "url, names",
                  "The URL without a parameter, or without each in an array.",
                  "cutURLParameter('/?a=1&b=2', 'a') => /?b=2",
                  {2},
                  bindCutParameter});
    registry.add({"encodeURLComponent",
                  "text",
                  "Percent-encodes text.",
                  "encodeURLComponent('a b/c') => a%20b%2Fc",
                  {1},
                  percentEncoding(false)});
    registry.add({"decodeURLComponent",
                  "text",
                  "Undoes percent-encoding.",
                  "decodeURLComponent('a%20b+c') => a b+c",
                  {1},
                  percentDecoding(false)});
    registry.add({"encodeURLFormComponent",
                  "text",
                  "Percent-encodes text, with `+` for a space.",
                  "encodeURLFormComponent('a b/c') => a+b%2Fc",
                  {1},
                  percentEncoding(true)});
    registry.add({"decodeURLFormComponent",
                  "text",
                  "Undoes percent-encoding, with `+` for a space.",
                  "decodeURLFormComponent('a%20b+c') => a b c",
                  {1},
                  percentDecoding(true)});
}

const FunctionFamily kFamily("URLs", define);

}  // namespace
}  // namespace millrace
