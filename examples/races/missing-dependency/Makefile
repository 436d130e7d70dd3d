# The fault: main.o needs version.h, and no rule says so. It builds whenever the header is quick.
program: version.h main.o
	cc main.o -o $@

main.o: main.c
	sleep $${SECOND_DELAY:-0}; cc -c main.c

version.h:
	sleep $${FIRST_DELAY:-0}; echo '#define VERSION "1.0"' >$@.$$$$ && mv $@.$$$$ $@
