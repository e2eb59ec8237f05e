-- Prints docs/functions.md. Run it as `./dev docs`.

CREATE FUNCTION cell AS text -> replaceAll(text, '|', '\\|');
CREATE FUNCTION code AS text -> multiIf(text = '', '', text LIKE '%`%', concat('`` ', cell(text), ' ``'), concat('`', cell(text), '`'));
CREATE FUNCTION exampleCells AS example ->
    concat(code(extract(example, '(?s)^(.*) => ')), ' | ', code(extract(example, '(?s)^.* => (.*)')));

CREATE VIEW sections AS
SELECT kind, categories, groupArray(line) AS lines
FROM (
    SELECT kind, categories, concat(
        '| ', code(syntax), ' | ', cell(description),
        if(empty(aliases), '', concat(' Also ', arrayStringConcat(arrayMap(alias -> concat('`', alias, '`'), aliases), ', '), '.')),
        ' | ', exampleCells(examples), ' |') AS line
    FROM system.functions AS functions
    LEFT JOIN (SELECT alias_to, arraySort(groupArray(name)) AS aliases FROM system.functions GROUP BY alias_to) AS others
        ON others.alias_to = functions.name
    WHERE functions.alias_to = '' AND origin = 'System'
)
GROUP BY kind, categories;

SELECT '# Functions

`./dev docs` writes this page from `system.functions`, and the tests check every example. Results are shown as
TabSeparated prints them. An aggregate''s example reads `numbers(5)`, and a window function''s reads `numbers(3)`.'
FORMAT TabSeparatedRaw;

SELECT concat(
    '\n## ', if(kind = 'Aggregate', concat('Aggregates: ', lower(categories)), categories),
    '\n\n| Function | Meaning | Example | Result |\n|---|---|---|---|\n', arrayStringConcat(arraySort(lines), '\n'))
FROM sections
ORDER BY indexOf(['Scalar', 'Aggregate', 'Window'], kind), categories
FORMAT TabSeparatedRaw;

SELECT '\n## Combinators

A suffix makes a new aggregate of any other, and suffixes can follow one another: `sumArrayIf`.

| Suffix | Meaning | Example | Result |\n|---|---|---|---|'
FORMAT TabSeparatedRaw;

SELECT concat('| `', name, '` | ', description, ' | ', exampleCells(examples), ' |')
FROM system.aggregate_function_combinators
ORDER BY name
FORMAT TabSeparatedRaw;
