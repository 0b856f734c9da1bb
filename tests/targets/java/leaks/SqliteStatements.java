// Queries through sqlite-jdbc. With "leak", the statements are never closed.
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;

public class SqliteStatements {
    private static final String QUERY = "select name, count(*) from users group by name order by 2";

    public static void main(String[] args) throws Exception {
        boolean leaks = args[0].equals("leak");
        Connection connection = DriverManager.getConnection("jdbc:sqlite::memory:");
        connection.createStatement().execute("create table users (name text)");
        Paced.run(step -> {
            for (int i = 0; i < 100; i++) {
                PreparedStatement statement = connection.prepareStatement(QUERY); // the site
                statement.executeQuery().next();
                if (!leaks) {
                    statement.close();
                }
            }
        });
    }
}
