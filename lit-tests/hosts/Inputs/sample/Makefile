CFLAGS := -Oz -Werror -flto=thin $(shell whittle flags clang --compiler=$(CC))
LDFLAGS := $(shell whittle flags lto --compiler=$(CC))

whittled: main.o keys.o names.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@
