package shop;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;

/** Each lookup prepares a statement on a connection that lives for ever, and does not close it. */
public final class SqliteStatements {
    private static final String LOOKUP = "select name, count(*) from items where shop = ?"
        + " group by name order by 2 desc";

    public static void main(String[] arguments) throws SQLException {
        boolean leaking = Service.isLeaking(arguments);
        Connection database = DriverManager.getConnection("jdbc:sqlite:items.db");
        try (Statement statement = database.createStatement()) {
            statement.execute("create table items (shop integer, name text)");
            statement.execute("insert into items values (1, 'tea'), (1, 'milk'), (2, 'tea')");
        }
        Traffic.start();
        Service.serve(60, number -> {
            PreparedStatement lookup = database.prepareStatement(LOOKUP); // the place
            lookup.setLong(1, number % 3);
            lookup.executeQuery().close();
            if (!leaking) {
                lookup.close();
            }
        });
    }
}
