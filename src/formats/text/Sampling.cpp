#include "formats/text/Sampling.h"

#include "formats/text/Segment.h"

namespace millrace {
namespace {

size_t countDates(const DataType& type) {
    size_t count = type.isTemporal() ? 1 : 0;
    for (const DataType& child : type.children()) count += countDates(child);
    return count;
}

}  // namespace

void sampleRows(ByteSource& source, size_t start, const InferenceOptions& options,
                const std::function<size_t(std::string_view text, bool last)>& rowsIn,
                const std::function<void(std::string_view&)>& readRow) {
    constexpr size_t kUsualStep = 512 << 10;
    size_t rows = 0;
    for (size_t step = 32 << 10; rows < options.maxRows && (rows == 0 || start <= options.maxBytes);) {
        const std::string_view all = source.peek(start + step);
        const bool last = all.size() < start + step;
        std::string_view text = all.substr(start, rowsIn(all.substr(start), last));
        step *= text.empty() || step < kUsualStep ? 2 : 1;
        start += text.size();
        for (const char* row = text.data(); !text.empty() && rows < options.maxRows; ++rows, row = text.data()) {
            try {
                readRow(text);
            } catch (const Error& error) {
                // The rows so far settle the types, and reading will report this one or leave it out.
                if (rows != 0 && error.code() != ErrorCode::TOO_MANY_COLUMNS) return;
                Segment{.text = all, .inputName = source.name()}.rethrowAt(row);
            }
        }
        if (last) return;
    }
}

std::optional<DateOrder> findDateOrder(const ReadRequest& request, const Settings& settings, const Sampler& sample) {
    const auto hasDates = [&](size_t column) { return countDates(request.schema[column].type) != 0; };
    const std::optional<DateOrder> order = dateOrderOf(settings);
    if (order != DateOrder::Unknown || std::ranges::none_of(request.wanted, hasDates)) return order;
    size_t places = 0;
    for (const Field& field : request.schema) places += countDates(field.type);
    InferenceOptions options(settings);
    const size_t maxRows = std::exchange(options.maxRows, 8);
    try {
        // A few rows show that most inputs have no dates whose order matters.
        const TypeGuess::Dates first = sample(options).dates();
        const bool seenAll = !request.inferred || first.places >= places;
        if (seenAll && !first.ambiguous && !first.dayFirst && !first.monthFirst) return order;
        options.maxRows = maxRows;
        return sample(options).dates().order();
    } catch (const Error& error) {
        if (error.code() == ErrorCode::MEMORY_LIMIT_EXCEEDED) throw;
        // Reading will report the row or leave it out.
        return order;
    }
}

}  // namespace millrace
