package shop;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** Exports keep their result sets open for a next page that nobody asks for. */
public final class DuckResults {
    private static final List<ResultSet> OPEN_EXPORTS = new ArrayList<>();

    public static void main(String[] arguments) throws SQLException {
        boolean leaking = Service.isLeaking(arguments);
        Properties settings = new Properties();
        settings.put("threads", "1");
        settings.put("autoinstall_known_extensions", "false");
        Connection database = DriverManager.getConnection("jdbc:duckdb:", settings);
        try (Statement statement = database.createStatement()) {
            statement.execute("create table orders as select range as id, range % 50 as shop,"
                + " md5(range::varchar) as code from range(20000)");
        }
        Service.serve(4, number -> {
            summarize(database);
            Statement export = database.createStatement();
            ResultSet rows = export.executeQuery("from orders limit 5000"); // the place
            rows.next();
            if (leaking) {
                OPEN_EXPORTS.add(rows);
            } else {
                export.close();
            }
        });
    }

    private static void summarize(Connection database) throws SQLException {
        try (Statement statement = database.createStatement();
            ResultSet rows = statement.executeQuery("select max(code) from orders group by shop")) {
            rows.next();
        }
    }
}
