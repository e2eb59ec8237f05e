#include "storage/outside/ForeignFilters.h"

#include <simdutf.h>

#include "columns/ColumnOperations.h"
#include "columns/text/ValueWriter.h"
#include "expression/ValueSet.h"
#include "functions/scalar/Conversion.h"
#include "types/TimeZone.h"

namespace millrace {
namespace {

using Comparisons = ForeignColumn::Comparisons;

/// Databases limit the size and the depth of a statement. SQLite's depth of 1000 is the lowest.
constexpr size_t kMostComparisons = 200;
constexpr size_t kMostConstantBytes = 100'000;

/// Whether the two types give every value that both can hold the same meaning.
bool areAlike(const DataType& one, const DataType& other) {
    const auto isPlainInteger = [](const DataType& type) { return type.isInteger() && !type.is(TypeId::Bool); };
    if (isPlainInteger(one) && isPlainInteger(other)) return true;
    if (one.isAnyDate() && other.isAnyDate()) return true;
    if (one.isAnyDateTime() && other.isAnyDateTime()) return one.scale() == other.scale();
    return one.bare() == other.bare();
}

std::string_view operatorOf(Role role, bool mirrored) {
    switch (role) {
        case Role::NotEquals: return "<>";
        case Role::Less: return mirrored ? ">" : "<";
        case Role::LessOrEquals: return mirrored ? ">=" : "<=";
        case Role::Greater: return mirrored ? "<" : ">";
        case Role::GreaterOrEquals: return mirrored ? "<=" : ">=";
        default: return {};
    }
}

class Translator {
public:
    Translator(const Header& inputs, const ForeignColumns& columns, ForeignSession& session, const Settings& settings)
        : inputs_(inputs),
          columns_(columns),
          session_(session),
          context_{.settings = settings},
          spelling_{.zone = TextOptions::fromSettings(settings).zone} {}

    ForeignFilter join(const Exprs& operands, Role role) {
        std::vector<std::string> parts;
        bool isExact = true;
        for (const ExprPtr& operand : operands) {
            ForeignFilter part = translate(*operand);
            if (part.sql.empty() && role == Role::Or) return {};
            isExact &= part.isExact;
            if (!part.sql.empty()) parts.push_back(fmt::format("({})", part.sql));
        }
        return {fmt::to_string(fmt::join(parts, role == Role::Or ? " OR " : " AND ")), isExact};
    }

private:
    ForeignFilter translate(const Expr& predicate) {
        const Role role = predicate.role();
        const Exprs& arguments = predicate.arguments;
        if (++comparisons_ > kMostComparisons) return {};
        if (role == Role::And || role == Role::Or) return join(arguments, role);
        if (role == Role::IsNull || role == Role::IsNotNull) {
            const ForeignColumn* column = columnOf(*arguments[0]);
            if (column == nullptr || losesNulls(*column)) return {};
            // MySQL may take a zero date for NULL.
            return {session_.quoteName(column->name) + (role == Role::IsNull ? " IS NULL" : " IS NOT NULL"),
                    !column->hasZeroDate};
        }
        if (role == Role::In && arguments.size() == 1) return membership(*arguments[0], setOf(predicate));
        if (role != Role::Equals && operatorOf(role, false).empty()) return {};

        const bool mirrored = arguments[0]->isConstant();
        const ForeignColumn* column = columnOf(*arguments[mirrored ? 1 : 0]);
        const Expr& constant = *arguments[mirrored ? 0 : 1];
        if (column == nullptr || !constant.isConstant()) return {};
        if (role == Role::Equals) return equalsAny(*column, *constant.constant, constant.type);
        if (column->comparisons != Comparisons::All) return {};
        const std::optional<std::string> bound = literal(*column, constant.value(), constant.type);
        if (!bound) return {};
        return comparison(*column, operatorOf(role, mirrored), *bound);
    }

    static bool losesNulls(const ForeignColumn& column) {
        return column.type.isNullable() && !column.declared.isNullable();
    }

    /// What is read as the type's default compares otherwise there, so all such rows are kept.
    ForeignFilter comparison(const ForeignColumn& column, std::string_view relation, std::string_view operand) {
        const std::string name = session_.quoteName(column.name);
        std::string sql = fmt::format("{} {} {}", name, relation, operand);
        if (losesNulls(column)) sql += fmt::format(" OR {} IS NULL", name);
        if (column.hasZeroDate) sql += fmt::format(" OR {} = 0", name);
        return {sql, column.comparisons == Comparisons::All && !losesNulls(column) && !column.hasZeroDate};
    }

    /// The column that an operand is, if its constants can be spelled there.
    const ForeignColumn* columnOf(const Expr& operand) const {
        if (operand.role() == Role::LosslessCast) {
            const Expr& inner = *operand.arguments[0];
            const bool keepsKind = areAlike(operand.type, inner.type) ||
                                   (operand.type.isNumber() && inner.type.isNumber()) ||
                                   (operand.type.isAnyDateTime() && inner.type.isAnyDateTime());
            return keepsKind ? columnOf(inner) : nullptr;
        }
        if (!operand.isColumn()) return nullptr;
        const ForeignColumn& column = columns_[positionOf(inputs_, operand.column)];
        const DataType& type = column.declared;
        // A wall clock repeats an hour in most zones.
        const bool isAmbiguous = type.isAnyDateTime() && !column.isUtc && !isUtc(spelling_.zoneFor(type));
        return areAlike(type, column.type) && !type.isArray() && !isAmbiguous ? &column : nullptr;
    }

    static bool isUtc(const TimeZone& zone) { return zone.name() == "UTC" || zone.name() == "Etc/UTC"; }

    ForeignFilter membership(const Expr& operand, const ValueSet& set) {
        const ForeignColumn* column = columnOf(operand);
        if (column == nullptr || set.nullsMatch() || !set.isListable() || set.size() == 0 ||
            set.size() > kMostConstantBytes)
            return {};
        return equalsAny(*column, *set.sortedValues(), set.types()[0].bare());
    }

    ForeignFilter equalsAny(const ForeignColumn& column, const Column& values, const DataType& type) {
        std::vector<std::string> literals;
        for (size_t row = 0; row < values.size(); ++row) {
            std::optional<std::string> one = literal(column, valueAt(values, row, type), type);
            if (!one) return {};
            literals.push_back(std::move(*one));
        }
        return comparison(column, "IN", fmt::format("({})", fmt::join(literals, ", ")));
    }

    std::optional<std::string> literal(const ForeignColumn& column, const Value& value, const DataType& type) {
        const DataType spelled = column.spelledType().bare();
        const bool isSameKind = areAlike(type, spelled) || (type.isAnyDateTime() && spelled.isAnyDateTime()) ||
                                (type.isNumber() && !type.isFloat() && spelled.isNumber());
        if (column.comparisons == Comparisons::None || !isSameKind || value.isNull()) return {};
        const std::optional<Value> own = convertExactly(value, type.bare(), spelled, context_);
        if (!own) return {};
        PodVector<char> bytes;
        ValueWriter(spelled, TextStyle::Raw, spelling_).write(*constantColumn(spelled, *own, 1), 0, bytes);
        const std::string_view text(bytes.data(), bytes.size());
        constantBytes_ += text.size() + 2;
        if (constantBytes_ > kMostConstantBytes) return {};
        if (spelled.isInteger()) return std::string(text);
        const bool isSpellable = column.comparisons == Comparisons::AsciiEquality
                                     ? simdutf::validate_ascii(text.data(), text.size())
                                     : simdutf::validate_utf8(text.data(), text.size());
        return isSpellable && !text.contains('\0') ? std::optional(session_.quoteValue(text, column)) : std::nullopt;
    }

    const Header& inputs_;
    const ForeignColumns& columns_;
    ForeignSession& session_;
    FunctionContext context_;
    TextOptions spelling_;
    size_t comparisons_ = 0;
    size_t constantBytes_ = 0;
};

}  // namespace

ForeignFilter translateFilters(const Exprs& filters, const Header& inputs, const ForeignColumns& columns,
                               ForeignSession& session, const Settings& settings) {
    return Translator(inputs, columns, session, settings).join(filters, Role::And);
}

}  // namespace millrace
