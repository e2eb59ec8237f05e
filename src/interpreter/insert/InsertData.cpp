#include "interpreter/insert/InsertData.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "base/Quoting.h"
#include "columns/text/ValueReader.h"
#include "expression/Evaluator.h"
#include "formats/ColumnMatching.h"
#include "formats/FormatRegistry.h"
#include "functions/scalar/Conversion.h"
#include "storage/file/ObjectTable.h"

namespace millrace {
namespace {

class ValuesParser {
public:
    ValuesParser(std::string_view text, const Header& columns, StatementContext& context)
        : text_(text), columns_(columns), context_(context), wantsDefault_(columns.size()) {
        const TextOptions options = TextOptions::fromSettings(context.settings());
        for (const Field& column : columns) {
            readers_.emplace_back(column.type, TextStyle::Quoted, options);
            builders_.emplace_back(column.type);
        }
    }

    /// Up to `limit` more rows, and none at the end.
    Chunk readChunk(size_t limit) {
        checkCancelled();
        size_t rows = 0;
        for (; rows < limit && peek() != kEnd && peek() != ';'; ++rows) readRow();
        Columns columns;
        for (ColumnBuilder& builder : builders_) columns.push_back(builder.finish());
        for (PodVector<UInt8>& flags : wantsDefault_) columns.push_back(Column::fixed(std::exchange(flags, {})));
        return {std::move(columns), rows};
    }

private:
    static constexpr int kEnd = -1;

    /// Moves past blanks and comments, and returns the next character.
    int peek() {
        while (offset_ < text_.size()) {
            const std::string_view rest = text_.substr(offset_);
            if (absl::ascii_isspace(rest[0])) {
                ++offset_;
            } else if (rest.starts_with("--") || rest.starts_with("/*")) {
                const std::string_view closer = rest[0] == '-' ? "\n" : "*/";
                offset_ += std::min(rest.find(closer, 2), rest.size()) + closer.size();
            } else {
                return static_cast<unsigned char>(rest[0]);
            }
        }
        offset_ = text_.size();
        return kEnd;
    }

    bool skip(char wanted) {
        if (peek() != wanted) return false;
        ++offset_;
        return true;
    }

    void expect(char wanted) {
        constexpr size_t kShownBytes = 30;
        if (skip(wanted)) return;
        fail(ErrorCode::SYNTAX_ERROR, "Row {} of VALUES should be {} values in parentheses: expected '{}' before {}",
             row_, columns_.size(), wanted, peek() == kEnd ? "the end" : quote(text_.substr(offset_, kShownBytes)));
    }

    void readRow() {
        ++row_;
        expect('(');
        for (size_t column = 0; column < columns_.size(); ++column) {
            if (column != 0) expect(',');
            try {
                wantsDefault_[column].push_back(0);
                if (!readLiteral(column)) readExpression(column);
            } catch (Error& error) {
                error.addContext(fmt::format("in row {}, column {}", row_, columns_[column].name));
                throw;
            }
        }
        skip(',');
        expect(')');
        skip(',');
    }

    /// The fast path: a value spelled as its type prints it.
    bool readLiteral(size_t column) {
        peek();
        const size_t start = offset_;
        std::string_view rest = text_.substr(start);
        ColumnBuilder& out = builders_[column];
        if (!readers_[column].tryReadPrefix(rest, out)) return false;
        offset_ = text_.size() - rest.size();
        if (const int next = peek(); next == ',' || next == ')') return true;
        offset_ = start;
        out.truncate(out.size() - 1);
        return false;
    }

    void readExpression(size_t column) {
        const DataType& type = columns_[column].type;
        const ast::ExpressionPtr expression = parseExpressionAt(text_, offset_);
        const bool isDefault = expression->isSimpleName() && absl::EqualsIgnoreCase(expression->names[0], "DEFAULT");
        const ExprPtr value = isDefault ? nullptr : bindConstant(expression, context_);
        if (isDefault || (value->constant->isNullAt(0) && !type.isNullable())) {
            wantsDefault_[column].back() = 1;
            builders_[column].appendDefaults();
        } else {
            builders_[column].append(*evaluateConstant(castChecked(value, type, context_.context())));
        }
    }

    std::string_view text_;
    size_t offset_ = 0;
    size_t row_ = 0;
    const Header& columns_;
    StatementContext& context_;
    std::vector<ValueReader> readers_;
    std::vector<ColumnBuilder> builders_;
    std::vector<PodVector<UInt8>> wantsDefault_;
};

}  // namespace

InsertData findData(const ast::Insert& insert, InsertData data) {
    if (!insert.inputFile.empty()) {
        refuseUrl(insert.inputFile);
        const std::vector<StoredObject> files = localFiles({})->match(insert.inputFile);
        if (files.empty()) fail(ErrorCode::FILE_DOESNT_EXIST, "No file matches {}", insert.inputFile);
        if (files.size() > 1 && absl::EqualsIgnoreCase(insert.format, "Values")) {
            fail(ErrorCode::NOT_IMPLEMENTED, "FROM INFILE reads only one file in the format Values");
        }
        const std::string& first = files.front().name;
        const FormatDefinition* format = formatOfPath(first);
        data = {.source = decompressed(rawFileSource(first), chooseCompression(insert.inputCompression, first)),
                .format = format != nullptr ? format->name : ""};
    } else if (!insert.data.empty()) {
        data.source = memorySource(std::string(insert.data));
    }
    if (!insert.format.empty()) data.format = insert.format;
    if (data.source && data.format.empty()) data.format = detectFormat(*data.source).name;
    return data;
}

TablePtr dataAsTable(const ast::Insert& insert, const InsertData& found, const Header& columns,
                     const Settings& settings) {
    if (insert.inputFile.empty() || localFiles({})->match(insert.inputFile).size() == 1) {
        return makeStreamTable(found.source, {.format = found.format, .structure = columns}, settings);
    }
    return makeFileTable(insert.inputFile,
                         {.format = found.format, .structure = columns, .compression = insert.inputCompression},
                         settings);
}

Pipe readValues(ByteSource& source, const Header& columns, StatementContext& context) {
    PodVector<char> text(source.size());
    source.readAt(0, text);
    ValuesParser parser({text.data(), text.size()}, columns, context);
    std::vector<Chunk> chunks;
    for (Chunk chunk = parser.readChunk(kChunkRows); chunk.rows() != 0; chunk = parser.readChunk(kChunkRows)) {
        chunks.push_back(std::move(chunk));
    }
    Header header = columns;
    for (const Field& column : columns) header.push_back(omissionFlag(column.name));
    return Pipe(makeSource(header, std::move(chunks)));
}

}  // namespace millrace
