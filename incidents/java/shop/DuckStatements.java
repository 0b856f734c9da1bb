package shop;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Properties;

/** This driver has its own jemalloc, and closing a statement does not close its result. */
public final class DuckStatements {
    private static final String QUERY = "select range as id, range * 7 as price from range(8000)";

    public static void main(String[] arguments) throws SQLException {
        boolean leaking = Service.isLeaking(arguments);
        Properties settings = new Properties();
        settings.put("threads", "1");
        settings.put("autoinstall_known_extensions", "false");
        Connection database = DriverManager.getConnection("jdbc:duckdb:", settings);
        Service.serve(10, number -> {
            try (PreparedStatement prices = database.prepareStatement(QUERY)) {
                prices.execute(); // the place
                ResultSet rows = prices.getResultSet();
                rows.next();
                if (!leaking) {
                    rows.close();
                }
            }
        });
    }
}
