// Makes a table, pushes rows into it, and reads the result of a query with a parameter.

#include <iostream>

#include <millrace/Database.h>

using namespace millrace::api;

int main() try {
    Connection connection = Database().connect();  // Give it a path to keep the tables.
    connection.execute("CREATE TABLE sales (city String, day Date, price Float64) ORDER BY (city, day)");

    Insertion insertion = connection.insert("INSERT INTO sales VALUES");
    insertion.push({Column(std::vector<std::string>{"Oslo", "Lima", "Oslo"}),
                    Column(std::vector<std::string>{"2024-05-01", "2024-05-02", "2024-05-03"}),
                    Column(std::vector{10.0, 7.5, 2.5})});
    insertion.commit();

    Result result =
        connection.query("SELECT city, sum(price) FROM sales WHERE day >= {since:Date} GROUP BY 1 ORDER BY 1",
                         {{"since", "2024-05-01"}});
    while (const std::optional<Chunk> chunk = result.next()) {
        const Column& cities = chunk->at(0);
        const std::span<const double> sums = chunk->at(1).values<double>();
        for (std::size_t row = 0; row < cities.size(); ++row)
            std::cout << cities.bytes(row) << ' ' << sums[row] << '\n';
    }
} catch (const Error& error) {
    std::cerr << error.name() << ": " << error.what() << '\n';
    return 1;
}
