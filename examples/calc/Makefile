CFLAGS = -O2 -Wall -Wextra
OBJECTS = main.o lexer.o parser.o evaluate.o value.o map.o

calc: $(OBJECTS)
	$(CC) $(LDFLAGS) -o $@ $(OBJECTS)

$(OBJECTS): calc.h

clean:
	rm -f calc $(OBJECTS)
