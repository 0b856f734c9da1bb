import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;

/** As Keeper, with arenas of the foreign function API whose segments were dropped. */
public final class ArenaKeeper {
    static final List<Arena> ARENAS = new ArrayList<>();

    private ArenaKeeper() {}

    static void open(int index) {
        Arena arena = index % 2 == 0 ? Arena.ofShared() : Arena.ofConfined();
        arena.allocate(100_000);
        ARENAS.add(arena);
    }

    public static void main(String[] args) throws Exception {
        Keeper.grow(Integer.parseInt(args[1]), ArenaKeeper::open, args[2]);
    }
}
