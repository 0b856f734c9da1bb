// Prints what Grafana's parser makes of a recording's allocations, as collapsed stacks.
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/grafana/jfr-parser/parser"
)

func main() {
	data, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	reader := parser.NewParser(data, parser.Options{})
	for {
		kind, err := reader.ParseEvent()
		if err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		if kind == reader.TypeMap.T_MALLOC {
			fmt.Println(collapsed(reader), reader.Malloc.Size)
		}
	}
}

func collapsed(reader *parser.Parser) (line string) {
	for _, frame := range reader.GetStacktrace(reader.Malloc.StackTrace).Frames {
		method := reader.GetMethod(frame.Method)
		class := reader.GetSymbolString(reader.GetClass(method.Type).Name)
		line = class + "." + reader.GetSymbolString(method.Name) + ";" + line
	}
	return line
}
