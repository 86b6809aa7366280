# The demo: a small tea shop at three viewports. `scripts/demo` runs it.
viewports:
  mobile: {size: 375x812, scale: 2, touch: true}
  tablet: 768x1024
  desktop: 1300x800

projects:
  - name: shop
    serve: demo-site
    pages:
      - /
      - {path: /teas.html, name: teas}
      - {path: /plans.html, name: plans}
      - {path: /brewing.html, name: brewing}
      - path: /plans.html
        name: plans-gift
        steps:
          - click: "#gift summary"
          - fill: {selector: "#note", text: For slow Sunday mornings.}
