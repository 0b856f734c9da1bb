// Loses C++ objects, and holds others by the pointers into them that the language makes.
#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

struct Peer {
    std::shared_ptr<Peer> other;
    char payload[100];
};

struct First {
    virtual ~First() = default;
    long first = 0;
};

struct Second {
    virtual ~Second() = default;
};

struct Both : First, Second {};

struct Counted {
    ~Counted() {
        std::cout << value;
    }
    long value = 0;
};

Second *by_second_base;
Counted *after_count;
std::map<int, std::string> destroyed_at_exit;

__attribute__((noinline)) static void lose() {
    auto one = std::make_shared<Peer>();
    one->other = std::make_shared<Peer>();
    one->other->other = one;
    new std::vector<std::string>(3, std::string(200, 'x'));
}

int main() {
    std::thread(lose).join();
    by_second_base = new Both;
    after_count = new Counted[7];
    for (int i = 0; i < 100; i++) {
        destroyed_at_exit[i] = std::string(i, 'y');
    }
    try {
        throw std::runtime_error("caught");
    } catch (const std::exception &error) {
        std::cout << error.what() << std::endl;
    }
}
