package com.shop;

import net.squeeze.Squeezer;

/** The user's code: a main class, and what a web server calls. */
public final class Shop implements Runnable {
    @Override
    public void run() {
        Squeezer.open();
    }

    public static void main(String[] args) throws Exception {
        // On a thread of its own, so that no stack shows the main class's name by its `main`.
        new Thread(() -> Squeezer.serve(new Shop())).start();
    }
}
