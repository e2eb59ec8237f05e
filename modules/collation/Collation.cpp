#include "processors/sort/Collation.h"

#include <unicode/coll.h>

#include "base/Error.h"
#include "columns/ColumnBuilder.h"

namespace millrace {
namespace {

bool isKnown(const icu::Locale& locale) {
    Int32 count = 0;
    const icu::Locale* known = icu::Collator::getAvailableLocales(count);
    return std::ranges::any_of(std::span(known, count), [&](const icu::Locale& candidate) {
        return std::string_view(candidate.getLanguage()) == locale.getLanguage();
    });
}

std::unique_ptr<icu::Collator> openCollator(const std::string& name) {
    const icu::Locale locale(name.c_str());
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::Collator> collator(icu::Collator::createInstance(locale, status));
    if (U_FAILURE(status) != 0 || !isKnown(locale)) {
        fail(ErrorCode::UNSUPPORTED_COLLATION_LOCALE, "There is no collation for the locale '{}'", name);
    }
    return collator;
}

ColumnPtr collationKeys(const std::string& locale, const Column& text) {
    const std::unique_ptr<icu::Collator> collator = openCollator(locale);
    ColumnBuilder keys(TypeId::String);
    PodVector<UInt8> key(256);
    for (size_t row = 0; row < text.size(); ++row) {
        const auto value = icu::UnicodeString::fromUTF8(text.bytesAt(row));
        const auto write = [&] { return collator->getSortKey(value, key.data(), static_cast<Int32>(key.size())); };
        const size_t length = write();
        if (length > key.size()) {
            key.resize(length);
            write();
        }
        keys.pushString({reinterpret_cast<const char*>(key.data()), length});
    }
    return keys.finish();
}

}  // namespace

extern "C" const CollationKeys kCollationKeys = collationKeys;

}  // namespace millrace
