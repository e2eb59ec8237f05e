#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include "base/ByteScan.h"
#include "base/Module.h"
#include "columns/ColumnBuilder.h"
#include "functions/scalar/Composition.h"
#include "functions/scalar/encoding/Digits.h"
#include "functions/scalar/strings/Text.h"
#include "functions/scalar/web/Url.h"

namespace millrace {
namespace {

using View = std::string_view;
using Part = std::function<View(View)>;
constexpr auto kNotFound = View::npos;

Binding extracting(const Part& part) {
    return [part](Call& call) {
        return bindRows(call, [part](Text& out, View url) {
            if (const View found = part(url); !found.empty()) appendPadded(out, found);
        });
    };
}

Binding cutting(const Part& part) {
    return [part](Call& call) {
        return bindRows(call, [part](Text& out, View url) {
            const View found = part(url);
            out.append(found.empty() ? url : View(url.begin(), found.begin()));
            if (!found.empty()) out.append({found.end(), url.end()});
        });
    };
}

/// `split` appends the strings of one row.
Binding listing(void (*split)(View url, ColumnBuilder& out)) {
    return [split](Call& call) {
        requireText(call, 0);
        const DataType type = DataType::array(TypeId::String);
        return call.returns(type, [split, type](const KernelInput& input) {
            const ColumnPtr urls = input.flat(0);
            ColumnBuilder lists(type);
            for (size_t row = 0; row < input.rows; ++row) {
                split(urls->bytesAt(row), lists.child());
                checkTextSize(lists.child().bytes().size());
                lists.endArray();
            }
            return lists.finish();
        });
    };
}

View withoutFirst(View part, char mark) { return part.starts_with(mark) ? part.substr(1) : part; }
View withoutWww(View host) { return absl::StripPrefix(host, "www."); }

View topLevelDomain(View host) {
    const View last = host.substr(host.rfind('.') + 1);
    return last.size() == host.size() || last.empty() || static_cast<Int8>(last.front()) <= '9' ? View() : last;
}

/// The end of a host, from the name that someone registered.
View registeredDomain(View host) {
    static const SuffixTest kIsSuffix = moduleExport<SuffixTest>("suffixes", "kIsPublicSuffix");
    const auto dotBefore = [&](size_t at) { return at == kNotFound || at == 0 ? kNotFound : host.rfind('.', at - 1); };
    const size_t second = dotBefore(host.rfind('.'));
    const View lastTwo = host.substr(second + 1);
    return second != kNotFound && lastTwo.front() != '.' && kIsSuffix(std::string(lastTwo).c_str())
               ? host.substr(dotBefore(second) + 1)
               : lastTwo;
}

View firstLabel(View name) { return name.substr(0, name.find('.')); }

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

void appendParameterValue(Text& out, View url, View name) {
    if (const View found = url::parameter(url, name); !found.empty()) appendPadded(out, found.substr(name.size() + 1));
}

void appendWithoutParameter(Text& out, View url, View name) {
    const View found = url::parameter(url, name);
    if (found.empty()) {
        out.append(url);
        return;
    }
    View before(url.begin(), found.begin());
    View after(found.end(), url.end());
    if (!absl::ConsumePrefix(&after, "&")) absl::ConsumeSuffix(&before, "&");
    out.append(before);
    out.append(after);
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
void listParameters(View url, ColumnBuilder& out) {
    const char* end = url.end();
    for (const char* at = findByte(url.begin(), end, '?', '#'); at != end;) {
        const char* start = at + 1;
        at = findByte(start, end, '=', '&', '#', '?');
        if (at == end) return;
        if (*at == '?') continue;
        if (NamesOnly) out.pushString({start, at});
        if (*at == '=') at = findByte(at, end, '&', '#');
        if (!NamesOnly) out.pushString({start, at});
    }
}

/// The URL up to each `/`, `?` or `#` after its host.
template <bool PathOnly>
void listHierarchy(View url, ColumnBuilder& out) {
    constexpr View kMarks = "/?#";
    const size_t protocol = std::min(url.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789"), url.size());
    if (protocol == 0 || !url.substr(protocol).starts_with("://") || url.size() == protocol + 3) {
        if (!PathOnly && !url.empty()) out.pushString(url);
        return;
    }
    size_t at = std::min(url.find_first_of(kMarks, protocol + 3), url.size());
    const size_t start = PathOnly ? at : 0;
    if (!PathOnly) out.pushString(url.substr(0, at + 1));
    while ((at = url.find_first_not_of(kMarks, at)) != kNotFound) {
        at = std::min(url.find_first_of(kMarks, at), url.size());
        out.pushString(url.substr(start, at + 1 - start));
    }
}

Binding percentEncoding(bool spaceAsPlus) {
    return perRow([spaceAsPlus](Text& out, View text) {
        for (const char letter : text) {
            const auto byte = static_cast<UInt8>(letter);
            if (absl::ascii_isalnum(letter) || View("-_.~").contains(letter) || (letter == ' ' && spaceAsPlus)) {
                out.push_back(letter == ' ' ? '+' : letter);
            } else {
                out.append(std::array{'%', kHexDigits[byte / 16], kHexDigits[byte % 16]});
            }
        }
    });
}

Binding percentDecoding(bool plusAsSpace) {
    return perRow([plusAsSpace](Text& out, View text) {
        for (size_t i = 0; i < text.size(); ++i) {
            if (text[i] == '%' && i + 2 < text.size() && (hexValue(text[i + 1]) | hexValue(text[i + 2])) < 16) {
                out.push_back(static_cast<char>((hexValue(text[i + 1]) * 16) + hexValue(text[i + 2])));
                i += 2;
            } else {
                out.push_back(text[i] == '+' && plusAsSpace ? ' ' : text[i]);
            }
        }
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
    const auto addPart = [&](View name, View summary, View result, View (*ofHost)(View)) {
        add(name, summary, result, {1},
            [=](bool rfc) { return extracting([=](View url) { return ofHost(url::host(url, rfc)); }); });
    };
    addPart("domain", "The host.", "www.mill.co.uk", [](View host) { return host; });
    addPart("domainWithoutWWW", "The host, without a leading `www.`.", "mill.co.uk", withoutWww);
    addPart("topLevelDomain", "The last label of the host.", "uk", topLevelDomain);
    addPart("firstSignificantSubdomain", "The label of the host that stands before its public suffix.", "mill",
            [](View host) { return firstLabel(registeredDomain(withoutWww(host))); });
    addPart("cutToFirstSignificantSubdomain", "The host from its first significant subdomain on.", "mill.co.uk",
            [](View host) { return registeredDomain(withoutWww(host)); });
    addPart("cutToFirstSignificantSubdomainWithWWW", "Likewise, where `www` may be that subdomain.", "mill.co.uk",
            registeredDomain);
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
                  perRow([](Text& out, View url, View name) { appendParameterValue(out, url, name); })});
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
